"""Finds a session's errors in the CLI's log. A call that fails for good leaves nothing in the database."""

import os
import re
import time
from collections.abc import Sequence

from inspector.plugin import under_data
from inspector.plugin.fields import Json, moment, obj, objects, parse, text
from inspector.plugin.paths import modified_at, names_in, read_text

_TELLING = re.compile(r'^.*"level":"(?:ERROR|WARN)".*$', re.MULTILINE)
_RETRYING = "Request failed, retrying"
_LARGEST = 16 << 20
_DAY = 86_400
_LONGEST_CALL = 3600
_DAYS_OF_A_PROCESS = 7


class ErrorLog:
    def __init__(self, database: str) -> None:
        self._folder = _log_folder(os.path.dirname(os.path.dirname(database)))
        self._files: dict[str, tuple[float, dict[str, list[Json]]]] = {}
        self._answers: dict[str, tuple[float, float, Sequence[Json]]] = {}

    def errors(self, session: str, since: float) -> Sequence[Json]:
        """Return the failed attempts since that time. The log is looked at again only while it may gain one."""
        asked_since, looked_at, errors = self._answers.get(session, (0.0, 0.0, ()))
        now = time.time()
        if asked_since != since or (looked_at < since + _LONGEST_CALL and now - looked_at > 0.2):
            # A log lies under the day on which its process began.
            days = (
                time.strftime("%Y-%m-%d", time.gmtime(since - back * _DAY)) for back in range(-1, _DAYS_OF_A_PROCESS)
            )
            paths = (f"{self._folder}/{day}/{name}" for day in days for name in names_in(f"{self._folder}/{day}"))
            found = (each for path in paths for each in self._errors_in(path, since).get(session, ()))
            errors = sorted((each for each in found if each["at"] >= since), key=lambda each: each["at"])
            self._answers[session] = since, now, errors
        return errors

    def _errors_in(self, path: str, since: float) -> dict[str, list[Json]]:
        written_at = modified_at(path) or 0.0
        if written_at < since:
            return {}
        if self._files.get(path, (None,))[0] != written_at:
            by_session: dict[str, list[Json]] = {}
            for line in (obj(parse(each.encode())) for each in _TELLING.findall(read_text(path, _LARGEST))):
                said = text(obj(line.get("fields")).get("message"))
                is_final = line.get("level") == "ERROR" and text(line.get("target")).endswith("agents::agent")
                session = next(
                    filter(
                        None,
                        (text(each.get("session.id")) for each in (obj(line.get("span")), *objects(line.get("spans")))),
                    ),
                    "",
                )
                if is_final or said.startswith(_RETRYING):
                    error = {"at": moment(line.get("timestamp")) or 0.0, "message": said, "is_final": is_final}
                    by_session.setdefault(session, []).append(error)
            self._files[path] = written_at, by_session
        return self._files[path][1]


def _log_folder(data: str) -> str:
    """`data` is the folder above `sessions`."""
    if os.environ.get("XDG_STATE_HOME") and data == os.path.realpath(under_data(os.environ, "goose")):
        return f"{os.environ['XDG_STATE_HOME']}/goose/logs/cli"
    above = os.path.dirname(data)
    return f"{above}/state/logs/cli" if data.endswith("/data") else f"{os.path.dirname(above)}/state/goose/logs/cli"
