"""Recognises every form of path into a litany workspace, and lists its agents."""

import os
from collections.abc import Iterable, Iterator

from inspector.formats.litany.layout import BIRTH, RESPONSE, Layout, is_step_folder, is_step_name
from inspector.formats.litany.refs import Refs
from inspector.plugin import FileStart, Match
from inspector.plugin.advanced import Discovery, Feed, Listing, Place, Problem, SingleFeed, files

_PER_AGENT = ("steps", "agents", "inbox")
_SAMPLED = 50


class Workspace(Place):
    """Any of an agent's three folders may be missing, so agents are the union of those and the branches."""

    def __init__(self, path: str, top: str | None = None, pointed_at: int | None = None) -> None:
        self._path, self._top, self._pointed_at = path, top, pointed_at
        self._listings = [Listing(f"{path}/{name}") for name in _PER_AGENT]
        self._refs = Refs(f"{path}/repo.git")
        self._branches: frozenset[str] = frozenset()
        self._agents: dict[str, Feed] = {}

    def scan(self) -> Iterator[Discovery]:
        changed = [listing.refresh() for listing in self._listings]
        branches = self._refs.agents()
        if any(changed) or branches != self._branches:
            self._branches = branches
            newest_first = sorted(self._ids(), reverse=True)
            self._agents = {name: self._agents.get(name) or self._new_agent(name) for name in newest_first}
        yield from (Problem(each.folder, each.problem) for each in self._listings if each.problem)
        yield from self._agents.values()

    def folders(self) -> Iterable[str]:
        return (self._path, *(listing.folder for listing in self._listings))

    def _ids(self) -> set[str]:
        ids = set(self._branches)
        for listing in self._listings:
            for name in listing.names - ids:
                path = f"{listing.folder}/{name}"
                if name in self._agents:
                    ids.add(name)
                elif listing is self._listings[0] and self._is_direct_step(name, path):
                    ids.add("")
                elif not name.startswith(".") and not os.path.isfile(path):
                    ids.add(name)
        if self._top is None:
            return ids
        if self._pointed_at is not None:
            return ids & {self._top}
        return {name for name in ids if name == self._top or name.startswith(f"{self._top}-")}

    def _is_direct_step(self, name: str, path: str) -> bool:
        """Other drivers put their numbered folders straight under `steps/`."""
        return is_step_name(name) and not _holds_steps(path, files.names_in(path))

    def _new_agent(self, name: str) -> Feed:
        if not name:
            return _agent(Layout.loose(f"{self._path}/steps"))
        return _agent(Layout.in_workspace(self._path, name, self._pointed_at), self._refs)


def _agent(layout: Layout, refs: Refs | None = None) -> Feed:
    from inspector.formats.litany.agent import Agent  # It takes 6 ms to import, which other formats' runs are spared.

    return Agent(layout, refs)


def of_folder(path: str, names: frozenset[str]) -> Place | None:
    if _is_workspace(path, names):
        return Workspace(path)
    if _holds_steps(path, names):
        return SingleFeed(_agent(Layout.loose(path)))
    if RESPONSE in names and "request.json" in names and not is_step_name(os.path.basename(path)):
        return of_response(f"{path}/{RESPONSE}")
    return None


def match(start: FileStart) -> Match:
    """Recognise a response under any name."""
    for record in start.records:
        kind = record.get("type")
        if kind == "content_delta" or (kind == "message_start" and "v" in record):
            return Match.CERTAIN
        if kind in ("content_start", "error") and "kind" in record:
            return Match.WEAK
    return Match.NO


def of_named(path: str) -> Place | None:
    """Decide from the path's surroundings, so that `inbox/<id>` is never opened."""
    above, name = os.path.split(path)
    if name == RESPONSE and is_step_name(os.path.basename(above)):
        return of_response(path)
    if name == RESPONSE and os.path.isfile(path) and b"function.execution" not in _start_and_end(path):
        return of_response(path)
    if not os.path.isdir(path):
        return None
    workspace, kind = os.path.split(above)
    if kind in _PER_AGENT and not is_step_folder(path) and _is_workspace(workspace, files.names_in(workspace)):
        return Workspace(workspace, top=name)
    if is_step_folder(path):
        return of_response(f"{path}/{RESPONSE}")
    if name in (*_PER_AGENT, "repo.git") and _is_workspace(above, files.names_in(above)):
        return Workspace(above)
    return None


def of_response(response: str) -> Place:
    folder = os.path.dirname(response)
    steps, name = os.path.split(folder)
    if os.path.basename(response) != RESPONSE:
        return SingleFeed(_agent(Layout(os.path.basename(response), folder, lone_response=response)))
    if not is_step_name(name):
        return SingleFeed(_agent(Layout(name, folder, lone_response=response)))
    above, agent = os.path.split(steps)
    workspace, kind = os.path.split(above)
    if kind == "steps":
        return Workspace(workspace, top=agent, pointed_at=int(name))
    return SingleFeed(_agent(Layout.loose(steps, int(name))))


def _start_and_end(path: str) -> bytes:
    """Another format's document may well be saved under this name."""
    try:
        start = files.read_start(path, 4096)
        return b"" if b'"tasks"' not in start else start + files.read_end(path, 4096)
    except OSError:
        return b""


def _is_workspace(path: str, names: Iterable[str]) -> bool:
    present = set(names)
    if present & {"repo.git", "agents.bundle"}:
        return True
    kinds = [kind for kind in _PER_AGENT if kind in present and os.path.isdir(f"{path}/{kind}")]
    if kinds != ["steps"] and len(kinds) < 2:
        return False
    # Other projects have folders with these names too.
    agents = [name for kind in kinds for name in files.names_in(f"{path}/{kind}")]
    if not agents:
        return not any(name.lower().endswith(".jsonl") for name in present)
    if len(set(agents)) < len(agents) or any(map(BIRTH.search, agents)):
        return True
    inside = files.names_in(steps := f"{path}/steps")
    if _holds_steps(steps, inside):
        return True
    for name in sorted(inside)[:_SAMPLED]:
        below = files.names_in(f"{steps}/{name}")
        if "driver.log" in below or any(map(is_step_name, below)):
            return True
    return False


def _holds_steps(path: str, names: Iterable[str]) -> bool:
    """Numbered folders are not enough: other programs file by date."""
    return any(is_step_folder(f"{path}/{name}") for name in sorted(filter(is_step_name, names))[:_SAMPLED])
