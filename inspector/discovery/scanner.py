"""Finds the conversations under a path."""

import os
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter

from inspector.discovery.empty_capture import EmptyCapture
from inspector.discovery.kept import MARKER, kept_folder_above, version_problem
from inspector.discovery.plugin_guard import PLUGIN_ERRORS
from inspector.discovery.plugins import blame
from inspector.discovery.recognition import Claim, FileRecogniser, Recognition
from inspector.kit.feed import Discovery, Feed, Place
from inspector.model.problem import Problem
from inspector.system import files
from inspector.system.files import Listing
from inspector.system.records import unpacked_name

DEEP = 8
_EXTENSIONS = (".jsonl", ".ndjson", ".json", ".sse", ".db", ".sqlite", ".log", ".out", ".txt")
_SECRETS = ("auth.json", "credentials.json", "oauth_creds.json", "mcp-oauth-tokens.json")
# An `inbox` is a litany lock, which must not be opened. What a tool printed is no run, whatever it looks like.
_NEVER_ENTERED = ("tool-results", "inbox", "node_modules", "__pycache__", "site-packages")
_MOST_FOLDERS = 20_000
_OTHER_NAME = f"its name ends in none of {' '.join(_EXTENSIONS)}"


class _Folder:
    """`reached_by` is its path by way of the links that the operator named, if there are any."""

    def __init__(
        self, path: str, recognition: Recognition, depth: int, reached_by: str, above: "_Folder | None" = None
    ) -> None:
        self.listing = Listing(path)
        self.claim: Claim | None = None
        self.files: dict[str, FileRecogniser] = {}
        self.folders: dict[str, _Folder] = {}
        self._recognition, self._formats, self._reached_by = recognition, recognition.formats, reached_by
        self._depth, self._above, self._is_stale = depth, above, False
        self.kept_in: str = above.kept_in if above else kept_folder_above(path)
        self.problem: str | None = None

    def refresh(self) -> None:
        if self.claim or not (self.listing.refresh() | self._is_stale):
            return
        path, names = self.listing.folder, self.listing.names
        self._is_stale = False
        if MARKER in names:
            self.kept_in, self.problem = path, version_problem(path)
        self.claim = next(
            (Claim(each.name, place) for each in self._formats if (place := each.open_folder(path, names))), None
        )
        if self._above:
            self._above._is_stale = True  # What a folder is can depend on what its subfolders hold.
        known_files, known_folders, self.files, self.folders = self.files, self.folders, {}, {}
        if self.claim or self.problem:
            return
        visible = [name for name in sorted(names - self._known_as_no_runs()) if self._looks_into(name)]
        lead, has_depth = os.path.join(path, ""), self._depth > 0 or self.kept_in
        for inside in (*(lead + name for name in visible), *self._hidden_places()):
            reached_by = self._reached_by and self._reached_by + inside.removeprefix(path)
            if inside.endswith(_EXTENSIONS) or unpacked_name(inside).lower().endswith(_EXTENSIONS):
                if self._recognition.looks_at and not self._recognition.looks_at(inside):
                    continue
                self.files[inside] = known_files.get(inside) or FileRecogniser(inside, self._recognition, reached_by)
                self.files[inside].kept_in = self.kept_in
            elif inside in known_folders or (has_depth and os.path.isdir(inside) and not _leads_back(inside)):
                self.folders[inside] = known_folders.get(inside) or _Folder(
                    inside, self._recognition, self._depth - 1, reached_by, self
                )

    def _known_as_no_runs(self) -> set[str]:
        return {name for each in self._formats if each.no_runs_among for name in each.no_runs_among(self.listing.names)}

    def _looks_into(self, name: str) -> bool:
        """Kept runs lie under their originals' whole paths, whatever names those have."""
        if self.kept_in:
            return name not in (MARKER, _NEVER_ENTERED[0])
        return not name.startswith(".") and name not in _SECRETS + _NEVER_ENTERED

    def passed_over(self) -> Iterator[tuple[str, str]]:
        """Yield each path here and below that was not taken for a run, with the reason."""
        no_runs = self._known_as_no_runs()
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
            elif name in _SECRETS + _NEVER_ENTERED or name in no_runs:
                yield path, "never opened"
            elif path not in self.folders:
                yield path, "too deep, or a link that leads back" if os.path.isdir(path) else _OTHER_NAME
        for folder in self.folders.values():
            yield from folder.passed_over()

    def _hidden_places(self) -> Iterator[str]:
        """Hidden folders are passed over, except the harnesses' own in what is somebody's home."""
        home = self.listing.folder
        if not self.kept_in and any(name.startswith(".") for name in self.listing.names):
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

    def __init__(self, path: str, recognition: Recognition, sources: Collection[str] = (), depth: int = DEEP) -> None:
        self.path = os.path.realpath(path)
        self.recognised = False
        """Whether anything here is in a format that we know, even a workspace with no conversation yet."""
        self._recognition, self._sources = recognition, sources
        self._reached_by = "" if os.path.abspath(path) == self.path else os.path.abspath(path)
        named = (Claim(each.name, place) for each in recognition.formats if (place := each.open_named(self.path)))
        self._named = next(named, None)
        self._folder = _Folder(self.path, recognition, depth, self._reached_by)
        self._file = FileRecogniser(self.path, recognition, self._reached_by, is_named=True)
        self._file.kept_in = self._folder.kept_in
        self._empty_capture = EmptyCapture(self.path)
        self._relatives: dict[str, FileRecogniser] = {}
        self._watched: list[str] = []
        self._is_too_large = False

    def scan(self) -> Iterator[Discovery]:
        watched: list[str] = []
        if self._named:
            watched.append(os.path.dirname(self.path))
            yield from self._scan_claim(self._named, self.path, watched)
        elif os.path.isdir(self.path):
            yield from self._scan_folders(watched)
        else:
            yield from self._scan_files([self._file], watched)
            if not (self._file.problem or self._file.claim):
                yield self._empty_capture
            paths = self._file.format.relatives(self.path) if self._file.format else ()
            self._relatives = {path: self._relatives.get(path) or self._relative(path) for path in paths}
            yield from self._scan_files(self._relatives.values(), watched)
            watched += map(os.path.dirname, (self.path, *self._relatives))
        self._watched = watched

    def unrecognised_files(self) -> list[FileRecogniser]:
        """Return the files in its folders that a scan would have to open, since the cache does not know them."""
        if self._named or not os.path.isdir(self.path):
            return []
        return [file for folder in self._walk() for file in folder.files.values() if not file.recall()]

    def feeds_of(self, file: FileRecogniser) -> list[Feed]:
        """Recognise one of its files, and return the feeds that are wanted of it."""
        return [found for found in self._scan_files([file], []) if isinstance(found, Feed)]

    def folders(self) -> Iterable[str]:
        return self._watched

    def passed_over(self) -> Iterator[tuple[str, str]]:
        """Yield each path that the last scan did not take for a run, with the reason."""
        if os.path.isdir(self.path) and not self._named:
            yield from self._folder.passed_over()
        elif os.path.exists(self.path) and not (self.recognised or self._file.problem):
            yield self.path, _why_unrecognised(self.path)

    def _relative(self, path: str) -> FileRecogniser:
        beside = os.path.relpath(path, os.path.dirname(self.path))
        reached_by = self._reached_by and os.path.normpath(os.path.join(os.path.dirname(self._reached_by), beside))
        relative = FileRecogniser(path, self._recognition, reached_by)
        relative.kept_in = self._file.kept_in
        return relative

    def _walk(self) -> Iterator[_Folder]:
        if self._recognition.looks_at is None:
            self._recognition.cache.searched.add(self.path)
        folders = [self._folder]
        for folder in folders:
            folder.refresh()
            yield folder
            folders += folder.folders.values()
            self._is_too_large = len(folders) > _MOST_FOLDERS and not folder.kept_in
            if self._is_too_large:
                break

    def _scan_folders(self, watched: list[str]) -> Iterator[Discovery]:
        found, stores = list[FileRecogniser](), []
        for folder in self._walk():
            problem = folder.listing.problem or folder.problem
            yield Problem(folder.listing.folder, problem) if problem else None
            if folder.claim:
                stores.append((folder.claim, folder.listing.folder))
            else:
                watched.append(folder.listing.folder)
                found += folder.files.values()
        if self._is_too_large:
            yield Problem(self.path, f"it has over {_MOST_FOLDERS:,} folders, so not all were searched")
        yield from self._scan_files(found, watched)
        for claim, path in stores:
            yield from self._scan_claim(claim, path, watched)

    def _scan_files(self, found: Iterable[FileRecogniser], watched: list[str]) -> Iterator[Discovery]:
        # The newest come first, since they are what the first screen shows.
        for file in sorted(found, key=attrgetter("modified_at"), reverse=True):
            file.recognise()
            yield file.problem
            if file.claim:
                yield from self._scan_claim(file.claim, file.path, watched, file.kept_in)

    def _scan_claim(self, claim: Claim, path: str, watched: list[str], kept_in: str = "") -> Iterator[Discovery]:
        self.recognised = True
        if self._sources and claim.source not in self._sources:
            return
        try:
            for found in claim.place.scan():
                if isinstance(found, Feed):
                    found.source, found.kept_in = claim.source, kept_in
                    if kept_in and path.endswith("~.zst"):  # An earlier copy is no part of its successor's series.
                        found.key = path
                yield found
            watched += claim.place.folders()
        except PLUGIN_ERRORS as error:
            yield Problem(path, blame(claim.source, "to scan a store", error))
