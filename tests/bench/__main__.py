"""The benchmark: `make bench`, or `python -m tests.bench BIN [PART ...]` where BIN holds an installed copy.

Every figure is of a whole process, and every ratio is against a baseline taken in the same run.
"""

import argparse
import fcntl
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from inspector.system.inputs import SETTLED_AFTER
from tests.bench import workspaces
from tests.support.terminal import Terminal

PARSE_EVERY_LINE = """
import os, sys, orjson
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        if name == "response.json" or name.endswith(".jsonl"):
            with open(os.path.join(folder, name), "rb") as file:
                for line in file:
                    orjson.loads(line)
"""
BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("finished")
Bare().run()
"""
ROWS_ON_SHOW = 29
INPUTS = {
    "year": workspaces.year,
    "year-x10": partial(workspaces.year, sessions=40_000, calls=1_080_000),
    "litany": partial(workspaces.litany, conversations=100, steps=100),
    "claude-long": partial(workspaces.claude, sessions=1, calls=2000),
    "litany-x10": partial(workspaces.litany, conversations=1000, steps=100),
    "litany-long": partial(workspaces.litany, conversations=1, steps=20_000),
    "litany-1gb": partial(workspaces.huge_response, size=10**9),
    "claude-1gb": partial(workspaces.claude, sessions=1, calls=87_000),
}


class Bench:
    def __init__(self, commands, folder, ccusage):
        self.ccusage = ccusage
        self.inspect, self.python, self.folder = commands / "yog-inspect", commands / "python", folder
        self.cache = folder / ".cache"
        self.env = {"HOME": str(folder), "LANG": "C.UTF-8", "CLAUDE_CONFIG_DIR": str(folder / "year")}

    def input(self, name):
        path = self.folder / name
        if not path.exists():
            print(f"(writing {name})", file=sys.stderr)
            INPUTS[name](draft := self.folder / f"{name}.draft")
            draft.rename(path)
            os.sync()
            time.sleep(SETTLED_AFTER)
        return path

    def run(self, *command):
        """Seconds, and the peak megabytes of its largest process."""
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=self.env)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, command
        return time.perf_counter() - start, usage.ru_maxrss / 1024

    def screen(self, *arguments):
        return Terminal((self.inspect, *arguments), self.env, 140, 40)

    def first_row(self, command):
        shutil.rmtree(self.cache, ignore_errors=True)
        with Terminal(command, self.env, 140, 40) as terminal:
            return terminal.wait_for_bytes(b"inished") - terminal.started

    def summary(self):
        year, litany = self.input("year"), self.input("litany")
        by_day, newest = ("summary", year, "--by", "day"), ("list", year, "--limit", "20")
        self.race(self.rival(), {"summary --by day, year": by_day, "list --limit 20, year": newest})
        size = sum(each.stat().st_size for each in self.cache.rglob("*.cache"))
        share = size / sum(each.stat().st_size for each in year.rglob("*.jsonl"))
        report("the cache, year", f"{size / 1e6:.1f} MB = {share:.1%} of the files")
        self.race(self.loop(litany), {"summary, litany": ("summary", litany)})

    def status(self):
        for path in sorted(self.input("year").rglob("*.jsonl"), key=os.path.getmtime)[-11:]:
            path.touch()  # These are a day's worth.
        time.sleep(SETTLED_AFTER)
        self.race(self.rival(), {"status, year": ("status",)})

    def rival(self):
        ccusage = "ccusage", (self.ccusage, "claude", "daily", "--offline")
        return ccusage if self.ccusage else self.loop(self.input("year"))

    def search(self):
        year = self.input("year")
        grep = "grep", (shutil.which("grep"), "-rilF", workspaces.RARE_WORD, year)
        self.race(grep, {"search for a rare word, year": ("search", workspaces.RARE_WORD, year)})

    def loop(self, path):
        return "the parsing loop", (self.python, "-c", PARSE_EVERY_LINE, path)

    def race(self, rival, commands):
        """Time each command with an empty cache, and then a second time."""

        def seconds(*command, is_first=False):
            if is_first:
                shutil.rmtree(self.cache, ignore_errors=True)
            return self.run(*command)[0]

        cases = [(what, is_first) for what in commands for is_first in (True, False)]
        ours = (partial(seconds, self.inspect, *commands[what], is_first=is_first) for what, is_first in cases)
        theirs, *times = medians(7, partial(seconds, *rival[1]), *ours)
        for (what, is_first), took in zip(cases, times, strict=True):
            figure = f"{took:.2f} s = {took / theirs:.3g} x {rival[0]}'s {theirs:.2f} s"
            report(f"{what}, {'first' if is_first else 'again'}", figure)

    def priced(self):
        def every_row_priced():
            with self.screen(year) as terminal:
                while terminal.output.count(b"~$") < ROWS_ON_SHOW:
                    terminal.read(0.005)
                return time.perf_counter() - terminal.started

        def every_run_counted():
            with self.screen(year) as terminal:
                return terminal.wait_for_bytes(b"4,000 conversations") - terminal.started

        def bare_app():
            with Terminal((self.python, "-c", BARE_APP), self.env, 140, 40) as terminal:
                return terminal.wait_for_bytes(b"inished") - terminal.started

        self.run(self.inspect, "summary", year := self.input("year"))
        bare, *ours = medians(7, bare_app, every_row_priced, every_run_counted)
        for what, took in zip(("a cost in every row on show", "every run counted"), ours, strict=True):
            report(f"{what}, year, again", f"{took:.2f} s = {took / bare:.2f} x a bare app's {bare:.2f} s")

    def reads(self):
        path = self.input("claude-long")
        size = sum(each.stat().st_size for each in path.rglob("*.jsonl"))
        for what, keys, shown in (("transcript", ("t",), "Transcript"), ("search", ("/", "zebra", "\r"), "o match")):
            with self.screen(path) as terminal:
                drain(terminal, 3)
                before = bytes_read(terminal)
                terminal.press("".join(keys))
                terminal.wait_for(shown)
                drain(terminal, 2)
                report(f"bytes read, {what}", f"{(bytes_read(terminal) - before) / size:.2f} x the file's size")

    def start(self, *names):
        names = names or ("litany", "year")
        commands = [(self.python, "-c", BARE_APP), *((self.inspect, self.input(name)) for name in names)]
        bare, *ours = medians(9, *(partial(self.first_row, command) for command in commands))
        for name, took in zip(names, ours, strict=True):
            report(f"first row, {name}", f"{took:.2f} s = {took / bare:.2f} x a bare app's {bare:.2f} s")

    def tenfold(self):
        self.start("litany", "litany-x10", "litany-long")
        for small, larger in (("year", "year-x10"), ("litany", "litany-x10"), ("litany", "litany-long")):
            (base, _), (large, peak) = (self.warm_summary(each) for each in (small, larger))
            report(f"summary again, {larger}", f"{large:.2f} s = {large / base:.1f} x {small}'s, {peak:.0f} MB")

    def warm_summary(self, name):
        return statistics.median_low([self.run(self.inspect, "summary", self.input(name)) for _ in range(7)][2:])

    def append(self):
        root = self.input("litany")
        own = workspaces.add_agent(root, 40_000, "Appender")
        lock = os.open(root / "inbox" / own, os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        delays, rng = [], random.Random(1)
        try:
            with self.screen(root) as terminal:
                terminal.wait_for("1 running")
                terminal.press("f\r")
                for seq in range(1, 6):
                    (step := root / "steps" / own / f"{seq:03}").mkdir()
                    with open(step / "response.json", "wb", buffering=0) as file:
                        file.write(workspaces.OPENING + workspaces.TEXT_START)
                        terminal.wait_for_bytes(b"in flight")
                        for number in range(40):
                            drain(terminal, rng.uniform(0.03, 0.15))
                            word, seen, start = f"w{seq}x{number}z", len(terminal.output), time.perf_counter()
                            file.write(workspaces.delta(word + " "))
                            delays.append(terminal.wait_for_bytes(word.encode(), seen) - start)
                        file.write(workspaces.closing())
        finally:
            os.close(lock)
            for kind in ("steps", "inbox", "agents"):
                shutil.rmtree(root / kind / own)
        report("appended text to screen", percentiles(delays))

    def idle(self):
        for name in ("litany", "year"):
            with self.screen(self.input(name)) as terminal:
                drain(terminal, 5)
                before = cpu_seconds(terminal)
                drain(terminal, 30)
                share, peak = (cpu_seconds(terminal) - before) / 30, memory(terminal, "VmHWM")
                terminal.press("s")
                terminal.wait_for("Turn outcomes")
                while "reading" in terminal.text:
                    terminal.read(0.1)
                report(
                    f"idle, {name}",
                    f"{share:.1%} of a core, {peak:.0f} MB; {memory(terminal, 'VmHWM'):.0f} MB after `s`",
                )

    def keys(self):
        with self.streaming(200, 20) as root, self.screen(root) as terminal:
            terminal.wait_for("200 running")
            report("key to repaint, in the list of 200", percentiles(list_delays(terminal, 100)))
            terminal.press("\r")
            report("key to repaint, 200 agents streaming", percentiles(key_delays(terminal, 200)))

    def huge(self):
        for name in ("litany-1gb", "claude-1gb"):
            took, peak = self.run(self.inspect, "check", "--no-cache", self.input(name))
            report(f"check, {name}", f"{took:.1f} s, {peak:.0f} MB")
            with self.screen(self.input(name), "--no-cache") as terminal:
                terminal.wait_for_bytes(b"reading")
                delays = key_delays(terminal, 12)
                while "reading" in terminal.text.lower():
                    drain(terminal, 0.2)
                report(
                    f"screen, {name}", f"slowest key {max(delays) * 1000:.0f} ms, {memory(terminal, 'VmHWM'):.0f} MB"
                )

    def soak(self):
        with self.streaming(20, 20) as root, self.screen(root) as terminal:
            for minute in range(1, 11):
                for _ in range(60):
                    drain(terminal, 1)
                    terminal.output.clear()
                proc = Path(f"/proc/{terminal.process.pid}")
                descriptors, watches = min(open_now(proc) for _ in range(5) if not drain(terminal, 0.13))
                steps = sum(len(os.listdir(each)) for each in (root / "steps").iterdir())
                figures = f"{memory(terminal, 'VmRSS'):.1f} MB, {descriptors} descriptors, {watches} watches"
                report(f"soak, minute {minute}", f"{figures}, {steps} steps")

    @contextmanager
    def streaming(self, agents, rate):
        with tempfile.TemporaryDirectory(dir=self.folder) as root:
            command = (sys.executable, "-m", "tests.bench.streamer", root, str(agents), str(rate))
            with subprocess.Popen(command, stdout=subprocess.PIPE) as streamer:
                try:
                    streamer.stdout.readline()
                    yield Path(root)
                finally:
                    streamer.kill()


def medians(runs, *measures):
    """Taken in turn, after a round to warm the page cache, so that a busy spell hits all alike."""
    rounds = [[measure() for measure in measures] for _ in range(runs + 1)][1:]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def key_delays(terminal, presses):
    """Each key changes tab, which takes the reading thread's answer as well as a repaint."""
    delays, rng = [], random.Random(1)
    for number in range(presses):
        drain(terminal, rng.uniform(0.03, 0.12))
        key, shown = (("2", b"[2 Attempts]"), ("1", b"[1 Output]"))[number % 2]
        seen, start = len(terminal.output), time.perf_counter()
        terminal.press(key)
        delays.append(terminal.wait_for_bytes(shown, seen) - start)
    return delays


def list_delays(terminal, presses):
    """Each key moves the cursor, and with it the verdict under the list."""
    delays, rng = [], random.Random(1)
    for number in range(presses):
        drain(terminal, rng.uniform(0.03, 0.12))
        seen, start = len(terminal.output), time.perf_counter()
        terminal.press("Gg"[number % 2])
        delays.append(terminal.wait_for_bytes((b" Live0\x1b", b" Live199\x1b")[number % 2], seen) - start)
    return delays


def percentiles(delays):
    cuts = statistics.quantiles(delays, n=20)
    return f"median {cuts[9] * 1000:.0f} ms, 95th percentile {cuts[18] * 1000:.0f} ms, of {len(delays)}"


def drain(terminal, seconds):
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        terminal.read(left)


def cpu_seconds(terminal):
    fields = Path(f"/proc/{terminal.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def bytes_read(terminal):
    return int(Path(f"/proc/{terminal.process.pid}/io").read_text().split()[1])


def memory(terminal, field):
    return int(Path(f"/proc/{terminal.process.pid}/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def open_now(proc):
    """Descriptors and inotify watches. One watch relieves another with an overlap, so callers take the least."""
    infos = []
    for path in (proc / "fdinfo").iterdir():
        try:
            infos.append(path.read_text())
        except FileNotFoundError:
            continue
    return len(infos), sum(info.count("inotify wd") for info in infos)


def report(what, figure):
    print(f"{what:<44}{figure}", flush=True)


def main():
    usual = ["summary", "status", "search", "priced", "reads", "start", "append", "idle", "keys", "tenfold", "huge"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path, metavar="BIN")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(usual)} (the default), or soak")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the 20 GB of inputs for the next run")
    parser.add_argument(
        "--ccusage", type=Path, help="the native binary from ccusage's npm package, to time beside ours"
    )
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.commands.absolute(), options.keep or Path(scratch), options.ccusage)
        bench.folder.mkdir(exist_ok=True)
        for part in options.parts or usual:
            getattr(bench, part)()


main()
