"""Opens a database, or an older session's file."""

import os

from inspector.formats.goose.database import GooseDatabase
from inspector.formats.goose.decoder import MessageDecoder
from inspector.plugin import Commands, Facts, FileStart, Log, Match, Place, ProgramInFolder, option
from inspector.plugin.fields import text
from inspector.plugin.stores import Sessions, StoredMessages, StoreError


def _resume(facts: Facts) -> Commands:
    session = ("--resume", *option("--session-id", facts.id))
    commands = Commands(("goose", "session", *session), ("goose", "run", *session, "--text"), facts.folder or None)
    return Commands() if facts.parent else commands


def match_database(path: str) -> Match:
    """One that is in Goose's place but cannot be read is kept, so that the reason is shown."""
    database = GooseDatabase(os.path.realpath(path))
    try:
        database.sessions()
    except StoreError:
        return Match.WEAK if path.endswith("/goose/sessions/sessions.db") else Match.NO
    return Match.CERTAIN if "schema_version" in database.tables else Match.NO


def open_database(path: str) -> Place:
    return Sessions(GooseDatabase(os.path.realpath(path)), StoredMessages(MessageDecoder, _resume, hides_failures=True))


def open_lines(start: FileStart) -> Log:
    driver = ProgramInFolder("goose", text(start.records[0].get("working_dir")), one_each=True)
    return Log(MessageDecoder, _resume, driver, hides_failures=True, scope=start.path, whole_texts=True)
