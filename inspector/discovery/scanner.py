"""Finds the conversations under a path."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence

from inspector.discovery.plugins import all_formats
from inspector.discovery.recognition import Claim, FileRecogniser
from inspector.kit.empty_capture import EmptyCapture
from inspector.kit.feed import Discovery, Place
from inspector.kit.format import Format
from inspector.model.problem import Problem
from inspector.system import files
from inspector.system.files import Listing
from inspector.system.records import unpacked_name

DEEP = 8
_EXTENSIONS = (".jsonl", ".ndjson", ".json", ".sse", ".db", ".sqlite", ".log", ".out", ".txt")
_SECRETS = ("auth.json", "credentials.json", "oauth_creds.json", "mcp-oauth-tokens.json")
# An `inbox` is a litany lock, which must not be opened.
_NEVER_ENTERED = ("inbox", "node_modules", "__pycache__", "site-packages")
_MOST_FOLDERS = 20_000
_OTHER_NAME = f"its name ends in none of {' '.join(_EXTENSIONS)}"


class _Folder:
    def __init__(self, path: str, formats: Sequence[Format], depth: int, above: "_Folder | None" = None) -> None:
        self.listing = Listing(path)
        self.claim: Claim | None = None
        self.files: dict[str, FileRecogniser] = {}
        self.folders: dict[str, _Folder] = {}
        self._formats, self._depth, self._above, self._is_stale = formats, depth, above, False

    def refresh(self) -> None:
        if self.claim or not (self.listing.refresh() | self._is_stale):
            return
        path, names = self.listing.folder, self.listing.names
        self._is_stale = False
        self.claim = next(
            (Claim(each.name, place) for each in self._formats if (place := each.open_folder(path, names))), None
        )
        if self._above:
            self._above._is_stale = True  # What a folder is can depend on what its subfolders hold.
        known_files, known_folders, self.files, self.folders = self.files, self.folders, {}, {}
        if self.claim:
            return
        visible = [name for name in sorted(names) if not name.startswith(".") and name not in _SECRETS + _NEVER_ENTERED]
        for inside in (*(os.path.join(path, name) for name in visible), *self._hidden_places()):
            if unpacked_name(inside).lower().endswith(_EXTENSIONS):
                self.files[inside] = known_files.get(inside) or FileRecogniser(inside, self._formats)
            elif inside in known_folders or (self._depth and os.path.isdir(inside) and not _leads_back(inside)):
                self.folders[inside] = known_folders.get(inside) or _Folder(
                    inside, self._formats, self._depth - 1, self
                )

    def passed_over(self) -> Iterator[tuple[str, str]]:
        """Yield each path here and below that was not taken for a run, with the reason."""
        for name in sorted(self.listing.names):
            path = os.path.join(self.listing.folder, name)
            if self.claim:
                if ".jsonl" in name:
                    yield path, f"its folder is read as one store of {self.claim.source}"
            elif path in self.files:
                if not (self.files[path].claim or self.files[path].problem):
                    yield path, _why_unrecognised(path)
            elif name.startswith("."):
                if not any(f"{inner}/".startswith(f"{path}/") for inner in (*self.folders, *self.files)):
                    yield path, "hidden"
            elif name in _SECRETS + _NEVER_ENTERED:
                yield path, "never opened"
            elif path not in self.folders:
                yield path, "too deep, or a link that leads back" if os.path.isdir(path) else _OTHER_NAME
        for folder in self.folders.values():
            yield from folder.passed_over()

    def _hidden_places(self) -> Iterator[str]:
        """Hidden folders are passed over, except the harnesses' own in what is somebody's home."""
        home = self.listing.folder
        if any(name.startswith(".") for name in self.listing.names):
            places = (place for each in self._formats for place in each.default_places({"HOME": home}))
            yield from (place for place in places if place.startswith(f"{home}/.") and os.path.exists(place))


def _why_unrecognised(path: str) -> str:
    if not os.path.isfile(path):
        return "a folder with a file's name" if os.path.isdir(path) else "no regular file"
    stamp = files.stamp(path)
    return "no format recognises its first records" if stamp and stamp.size else "empty"


def _leads_back(folder: str) -> bool:
    """Say whether a folder is a link to itself or to a folder above."""
    if not os.path.islink(folder):
        return False
    return f"{os.path.realpath(os.path.dirname(folder))}/".startswith(f"{os.path.realpath(folder).rstrip('/')}/")


class PathScanner(Place):
    """A path of any kind, as a place. It need not exist yet."""

    def __init__(
        self, path: str, sources: Collection[str] = (), depth: int = DEEP, formats: Sequence[Format] = ()
    ) -> None:
        self._formats = formats = formats or all_formats()
        self.path = os.path.realpath(path)
        self.recognised = False
        """Whether anything here is in a format that we know, even a workspace with no conversation yet."""
        self._as_named, self._sources = os.path.abspath(path), sources
        self._named = next((Claim(each.name, place) for each in formats if (place := each.open_named(self.path))), None)
        self._folder = _Folder(self.path, formats, depth)
        self._file = FileRecogniser(self.path, formats, is_named=True)
        self._empty_capture = EmptyCapture(self.path)
        self._relatives: dict[str, FileRecogniser] = {}
        self._watched: list[str] = []

    def scan(self) -> Iterator[Discovery]:
        watched: list[str] = []
        if self._named:
            watched.append(os.path.dirname(self.path))
            yield from self._scan_claim(self._named, watched)
        elif os.path.isdir(self.path):
            yield from self._scan_folders(watched)
        else:
            yield from self._scan_files([self._file], watched)
            if not (self._file.problem or self._file.claim):
                yield self._empty_capture
            paths = self._file.format.relatives(self.path) if self._file.format else ()
            self._relatives = {path: self._relatives.get(path) or FileRecogniser(path, self._formats) for path in paths}
            yield from self._scan_files(list(self._relatives.values()), watched)
            watched += map(os.path.dirname, (self.path, *self._relatives))
        self._watched = watched

    def folders(self) -> Iterable[str]:
        return self._watched

    def passed_over(self) -> Iterator[tuple[str, str]]:
        """Yield each path that the last scan did not take for a run, with the reason."""
        if os.path.isdir(self.path) and not self._named:
            yield from self._folder.passed_over()
        elif os.path.exists(self.path) and not (self.recognised or self._file.problem):
            yield self.path, _why_unrecognised(self.path)

    def _scan_folders(self, watched: list[str]) -> Iterator[Discovery]:
        folders, found = [self._folder], list[FileRecogniser]()
        for folder in folders:
            folder.refresh()
            yield Problem(folder.listing.folder, folder.listing.problem) if folder.listing.problem else None
            if not folder.claim:
                watched.append(folder.listing.folder)
                found += folder.files.values()
                folders += folder.folders.values()
            if len(folders) > _MOST_FOLDERS:
                yield Problem(self.path, f"it has over {_MOST_FOLDERS:,} folders, so not all were searched")
                break
        yield from self._scan_files(found, watched)
        for folder in folders:
            if folder.claim:
                yield from self._scan_claim(folder.claim, watched)

    def _scan_files(self, found: list[FileRecogniser], watched: list[str]) -> Iterator[Discovery]:
        stamps = {file: files.stamp(file.path) for file in found if file.is_open}
        # The newest come first, since they are what the first screen shows.
        pending = sorted(stamps, key=lambda file: -stamp.modified_at if (stamp := stamps[file]) else 0)
        for file in (*pending, *(file for file in found if file not in stamps)):
            if file in stamps:
                file.recognise(stamps[file], self._as_named)
                yield file.problem
            if file.claim:
                yield from self._scan_claim(file.claim, watched)

    def _scan_claim(self, claim: Claim, watched: list[str]) -> Iterator[Discovery]:
        self.recognised = True
        if not self._sources or claim.source in self._sources:
            yield from claim.place.scan()
            watched += claim.place.folders()
