"""The queries on Goose's database. Migrations add columns, so each is asked for only if it is there."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from inspector.formats.goose.log import ErrorLog
from inspector.plugin import ANY_FOLDER, Driver, Probe
from inspector.plugin.fields import Json, amount, moment, obj, parse, seconds, text
from inspector.plugin.stores import ContentTable, Database, Listed, SessionInfo

_MESSAGES = ContentTable("messages", "session_id", "created_timestamp", "content_json")
_TOTALS = ("input", "output", "cache_read", "cache_write")
_LEDGER = ("created_timestamp", "model", "cost", *(f"{name}_tokens" for name in _TOTALS))
_NO_MESSAGE_HAS_IT = "(is_compaction OR cost_source = 'carried_forward')"
_PLACEHOLDERS = ("CLI Session", "New Chat", "New session")
_CLOSING = "closing"


class GooseDatabase(Database):
    """A session's last record is made of its totals, and of the errors that only the log has."""

    def __init__(self, path: str) -> None:
        super().__init__(path, [_MESSAGES], ["sessions", "usage_ledger"])
        self._log = ErrorLog(path)
        self._totals: dict[str, Json] = {}
        self._unanswered_since: dict[str, float] = {}
        self._metadata = "NULL"

    def list_sessions(self) -> Iterable[SessionInfo]:
        if not self.tables >= {"sessions", "messages"}:
            return []
        self._metadata = "metadata_json" if "metadata_json" in self.columns_of("messages") else "NULL"
        last_rows = "SELECT session_id, role, created_timestamp, max(id) FROM messages GROUP BY session_id"
        last = {own: (role, seconds(at)) for own, role, at, _ in self.query(last_rows)}
        self._unanswered_since = {own: at for own, (role, at) in last.items() if role == "user" and at}
        columns = sorted(self.columns_of("sessions") - {"extension_data", "recipe_json"})
        found = self.query(f"SELECT {', '.join(map(_quoted, columns))} FROM sessions ORDER BY updated_at DESC")
        rows = [dict(zip(columns, each, strict=True)) for each in found]
        self._totals = {str(row.get("id")): _totals_in(row) for row in rows}
        # Goose makes a session as a window opens, whether or not anything is then said in it.
        return [_info_in(row) for row in rows if row.get("id") in last]

    def messages(self, session: str) -> Sequence[Listed]:
        sql = f"SELECT id, length(content_json), {self._metadata} FROM messages WHERE session_id = ? ORDER BY id"
        listed = [Listed(str(own), (size, metadata)) for own, size, metadata in self.query(sql, session)]
        return [*listed, Listed(_CLOSING, repr(self._closing(session)))]

    def load(self, session: str, message: str) -> Json:
        if message == _CLOSING:
            return self._closing(session)
        sql = f"SELECT role, created_timestamp, content_json, {self._metadata} FROM messages WHERE id = ?"
        role, created, content, metadata = next(iter(self.query(sql, message)), (None,) * 4)
        return {"role": role, "created": created, "content": _parsed(content), "metadata": _parsed(metadata)}

    def revision(self, session: str) -> tuple[float, Hashable]:
        written_at, version = super().revision(session)
        return written_at, (version, len(self._logged(session)))

    def checksum(self, session: str) -> int:
        return super().checksum(session) + len(self._logged(session))

    def holder(self, probe: Probe, since: float, folder: str) -> Driver:
        """The desktop app's server works in every folder."""
        found = probe.likely_driver("goose", folder, since)
        return found if found.present else max(found, probe.likely_driver("goosed", ANY_FOLDER, since), key=_is_present)

    def _logged(self, session: str) -> Sequence[Json]:
        since = self._unanswered_since.get(session)
        return self._log.errors(session, since) if since else ()

    def _closing(self, session: str) -> Json:
        beside = []
        if self.columns_of("usage_ledger") >= {*_LEDGER, "is_compaction", "cost_source"}:
            sql = f"SELECT {', '.join(_LEDGER)} FROM usage_ledger WHERE session_id = ? AND {_NO_MESSAGE_HAS_IT}"
            beside = [dict(zip(_LEDGER, row, strict=True)) for row in self.query(sql, session)]
        totals, logged = self._totals.get(session), list(self._logged(session))
        return {"role": _CLOSING, "totals": totals, "beside": beside, "logged": logged}


def _is_present(driver: Driver) -> bool:
    return driver.present


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _parsed(value: Any) -> Any:
    return parse(text(value).encode())


def _totals_in(row: Json) -> Json:
    totals = {f"accumulated_{name}_tokens": row.get(f"accumulated_{name}_tokens") for name in _TOTALS}
    return totals | {"model": obj(_parsed(row.get("model_config_json"))).get("model_name")}


def _info_in(row: Json) -> SessionInfo:
    title = text(row.get("name")) or text(row.get("description"))
    return SessionInfo(
        id=str(row.get("id")),
        parent=text(row.get("parent_session_id")) or None,
        title="" if title.startswith(_PLACEHOLDERS) else title,
        directory=text(row.get("working_dir")),
        created=moment(row.get("created_at")),
        updated=moment(row.get("updated_at")),
        usd=amount(row.get("accumulated_cost")) or None,
    )
