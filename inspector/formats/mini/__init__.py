"""mini-swe-agent's trajectories, of versions 1 and 2."""

import os
import re
from collections.abc import Mapping
from functools import partial

from inspector.plugin import ANY_FOLDER, FileStart, Format, Log, Match, ProgramInFolder, under_home
from inspector.plugin.paths import unpacked_name

# The key that names the format comes last, after all the messages.
_OURS = re.compile(
    rb'"trajectory_format"\s*:\s*"mini-swe-agent|^\{\s*"info"\s*:\s*\{\s*"(?:model_stats|exit_status)"', re.MULTILINE
)
_BARE_LIST = re.compile(rb'\s*\[\s*\{\s*"role"\s*:\s*"system"')


def _match(start: FileStart) -> Match:
    is_named = unpacked_name(start.path).endswith(".traj.json")
    if (_OURS.search(start.data) and len(start.records) < 2) or (is_named and _BARE_LIST.match(start.data)):
        return Match.CERTAIN
    if is_named and b'"messages"' in start.data:
        return Match.WEAK
    return Match.NAME_ONLY if is_named else Match.NO


def _open(start: FileStart) -> Log:
    from inspector.formats.mini.decoder import MiniDecoder  # It takes 2 ms to import.

    return Log(
        partial(MiniDecoder, unpacked_name(start.path)),
        driver=ProgramInFolder("mini", ANY_FOLDER),
        hides_failures=True,
        list_key="messages",
        scope=start.path,
        whole_texts=True,
    )


def _default_places(environment: Mapping[str, str]) -> list[str]:
    settings = environment.get("XDG_CONFIG_HOME") or under_home(environment, ".config")
    return [environment.get("MSWEA_GLOBAL_CONFIG_DIR") or os.path.join(settings, "mini-swe-agent")]


FORMAT = Format("mini-swe-agent", "a mini-swe-agent trajectory", _match, _open, _default_places)
