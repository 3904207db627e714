"""Default places, from an environment that is passed in. An empty variable counts as unset."""

import os
from collections.abc import Mapping


def under_home(environment: Mapping[str, str], *parts: str) -> str:
    """Return a path in the home folder."""
    return os.path.join(environment.get("HOME") or os.path.expanduser("~"), *parts)


def under_data(environment: Mapping[str, str], *parts: str) -> str:
    """Return a path in the folder for programs' data, which is `~/.local/share` unless `XDG_DATA_HOME` moves it."""
    return os.path.join(environment.get("XDG_DATA_HOME") or under_home(environment, ".local", "share"), *parts)


def expand_home(environment: Mapping[str, str], path: str) -> str:
    """Expand a leading `~`, as a harness does with a path that no shell has seen."""
    return under_home(environment, path[2:]) if path == "~" or path.startswith("~/") else path
