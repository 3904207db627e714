"""What Linux's /proc says about locks, open files, processes and mounts."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from inspector.system.files import names_in, status

_PAGE = 4096
_JAVASCRIPT_RUNTIMES = ("node", "nodejs", "MainThread", "node-MainThread", "bun")
"""Since version 24, Node's processes go by the name of their main thread."""
_REMOTE = ("nfs", "cifs", "smb", "9p", "ceph", "afs", "lustre", "gpfs", "beegfs", "virtiofs", "vboxsf")
_REMOTE_FUSE = ("sshfs", "glusterfs", "rclone", "s3fs", "gcsfuse", "ceph-fuse", "juicefs", "grpcfuse")


class Opening(NamedTuple):
    """One process's descriptor on a file. `locks` is None where the platform does not say."""

    pid: int
    descriptor: str
    writes: bool
    locks: bool | None


class Pane(NamedTuple):
    socket: str
    id: str


class Proc:
    def __init__(self, root: str = "/proc") -> None:
        self._root = root
        self.available = os.path.isdir(f"{root}/self/fd")

    def lock_table(self) -> dict[int, set[tuple[int, int]]] | None:
        """Exclusive locks: the device and pid of each, by inode. None if there is no table."""
        text = self._read("locks")
        if text is None:
            return None
        lines = set(text.splitlines())
        if len(text) > _PAGE // 2:
            # The kernel hands it out a page at a time, so a lock that goes between pages can hide one that stays.
            lines.update((self._read("locks") or "").splitlines())
        table: dict[int, set[tuple[int, int]]] = defaultdict(set)
        for line in lines:
            fields = line.split()
            if _is_exclusive(fields) and fields[5].count(":") == 2:
                major, minor, inode = fields[5].split(":")
                table[int(inode)].add((os.makedev(int(major, 16), int(minor, 16)), int(fields[4])))
        return dict(table)

    def descriptors(self) -> dict[str, list[tuple[int, str]]]:
        """The pid and descriptor of everything open that we may see, by the last part of its path.

        Only links are read: a `stat` through each would hang on anyone's dead network mount.
        """
        found = defaultdict(list)
        for pid in self._pids():
            try:
                for descriptor, name in self._links(pid):
                    found[name].append((pid, descriptor))
            except OSError:
                continue
        return dict(found)

    def openings_by(self, pid: int, name: str, target: os.stat_result) -> list[Opening] | None:
        """None if that process's descriptors are not ours to read."""
        try:
            named = [descriptor for descriptor, link in self._links(pid) if link == name]
        except PermissionError:
            return None
        except OSError:
            return []
        return [opening for descriptor in named if (opening := self.opening(pid, descriptor, target))]

    def opening(self, pid: int, descriptor: str, target: os.stat_result) -> Opening | None:
        """That descriptor as it is now, if it is still on the target."""
        found = status(f"{self._root}/{pid}/fd/{descriptor}")
        if found is None or not os.path.samestat(found, target):
            return None
        writes = locks = False
        for line in (self._read(f"{pid}/fdinfo/{descriptor}") or "").splitlines():
            if line.startswith("flags:"):
                writes = int(line.split()[1], 8) & os.O_ACCMODE != os.O_RDONLY
            elif line.startswith("lock:"):
                locks = locks or _is_exclusive(line.split()[1:])
        return Opening(pid, descriptor, writes, locks)

    def start_ticks(self, pid: int) -> int | None:
        """When the process started, in clock ticks since boot. None if it is gone, or a zombie."""
        fields = (self._read(f"{pid}/stat") or "").rpartition(")")[2].split()
        return int(fields[19]) if len(fields) > 19 and fields[0] not in "ZX" else None

    def started_at(self, pid: int) -> float | None:
        """Up to a second early, since the boot time is in whole seconds."""
        ticks = self.start_ticks(pid)
        boot = (self._read("stat") or "").partition("\nbtime ")[2].partition("\n")[0]
        return None if ticks is None or not boot else int(boot) + ticks / os.sysconf("SC_CLK_TCK")

    def pid_namespace(self) -> str | None:
        return self._link("self/ns/pid")

    def terminal_of(self, pid: int) -> str | None:
        links = (self._link(f"{pid}/fd/{descriptor}") or "" for descriptor in range(3))
        return next((link for link in links if link.startswith(("/dev/pts/", "/dev/tty"))), None)

    def pane_of(self, pid: int) -> Pane | None:
        """The tmux pane that a process was started in. Nothing else of its environment is kept."""
        environment = f"\0{self._read(f'{pid}/environ') or ''}"
        server, pane = (
            re.search(each, environment) for each in (r"\0TMUX=(/[^\0]*),\d+,-?\d+\0", r"\0TMUX_PANE=(%[0-9]{1,9})\0")
        )
        return Pane(server[1], pane[1]) if server and pane else None

    def oldest_start_of(self, programs: Collection[str]) -> float | None:
        """When the oldest process that runs any of those programs started."""
        pids = (pid for pid in self._pids() if self._runs(pid, *programs))
        return min(filter(None, map(self.started_at, pids)), default=None)

    def folders_of(self, program: str) -> dict[str, list[int]]:
        """The processes that run a program, by working folder and the oldest first. A launcher's child is left out."""
        running = {pid for pid in self._pids() if self._runs(pid, program)}
        found: dict[str, list[int]] = {}
        for pid in sorted(running, key=lambda pid: self.start_ticks(pid) or 0):
            folder, parent = self._link(f"{pid}/cwd"), self._parent_of(pid)
            if folder and not (parent in running and self._link(f"{parent}/cwd") == folder):
                found.setdefault(folder, []).append(pid)
        return found

    def remote_devices(self) -> dict[int, str]:
        """The devices of mounted network file systems, each with its type."""
        found = {}
        for line in (self._read("self/mountinfo") or "").splitlines():
            mount, _, system = line.partition(" - ")
            kind = system.partition(" ")[0]
            if kind.startswith(_REMOTE) or kind.removeprefix("fuse.") in _REMOTE_FUSE:
                found[os.makedev(*map(int, mount.split()[2].split(":")))] = kind
        return found

    def _parent_of(self, pid: int) -> int:
        fields = (self._read(f"{pid}/stat") or "").rpartition(")")[2].split()
        return int(fields[1]) if len(fields) > 1 else 0

    def _runs(self, pid: int, *programs: str) -> bool:
        """Say whether a process has a program's name, or is a JavaScript runtime whose script has."""
        name = (self._read(f"{pid}/comm") or "").removesuffix("\n")
        if name not in _JAVASCRIPT_RUNTIMES:
            return name in programs
        arguments = (self._read(f"{pid}/cmdline") or "").split("\0")[1:]
        script = next((each for each in arguments if not each.startswith("-")), "")
        # A launcher may replace itself with another script of its package, which is named like `gemini-cli`.
        packages = re.findall(r"/node_modules/(?:@[^/]+/)?([^/]+)-(?:cli|code)(?=/)", script)
        return any(each in programs for each in (os.path.basename(script).removesuffix(".js"), *packages))

    def _pids(self) -> list[int]:
        return [int(name) for name in names_in(self._root) if name.isdigit()]

    def _links(self, pid: int) -> Iterator[tuple[str, str]]:
        folder = f"{self._root}/{pid}/fd/"
        for descriptor in os.listdir(folder):
            try:
                link = os.readlink(folder + descriptor)
            except FileNotFoundError:
                continue
            if link.startswith("/"):
                yield descriptor, link.rpartition("/")[2]

    def _link(self, name: str) -> str | None:
        try:
            return os.readlink(f"{self._root}/{name}")
        except OSError:
            return None

    def _read(self, name: str) -> str | None:
        try:
            with open(f"{self._root}/{name}", "rb", buffering=0) as file:
                return os.fsdecode(file.read())
        except OSError:
            return None


def _is_exclusive(fields: list[str]) -> bool:
    """A waiter's line has `->` before the kind, and so does not match."""
    return len(fields) > 5 and fields[1] in ("FLOCK", "POSIX", "OFDLCK") and fields[3] == "WRITE"
