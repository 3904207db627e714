"""Readings in this process: once, as a command takes them, and live, as the screen does."""

import hashlib
import os
import time
from pathlib import Path

import inspector
from inspector.discovery.opening import open_paths
from inspector.kit.feed import Depth
from inspector.live.reader import LiveReader
from inspector.live.snapshot import Selection
from inspector.pricing.price_list import PriceList
from inspector.reading.inspection import Inspection
from inspector.reading.once import read_once
from inspector.reading.transcript import Transcript
from inspector.rules.choice import Period
from inspector.rules.cost import no_prices
from inspector.rules.summary import summarise
from inspector.system.clock import never
from inspector.system.probe import Probe


def until(condition, timeout=30, explain=lambda: ""):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"the condition never held\n{explain()}"
        time.sleep(0.005)
    return value


def inspect(*paths, probe=None, **options):
    probe = probe or Probe()
    return Inspection(open_paths([os.fspath(path) for path in paths], (), probe), probe, **options)


def read(*paths, depth=Depth.WHOLE, **options):
    return read_once(inspect(*paths, **options), depth)


def only(*paths, **options):
    (conversation,) = read(*paths, **options)
    return conversation


def decision(conversation):
    return conversation.judgement and (conversation.judgement.verdict, conversation.judgement.cause)


def framings(conversation):
    return [step.framing for step in conversation.steps]


def gist(tree):
    """What two readings of the same bytes must agree on."""
    return [(each.facts.id, decision(each), [(s.seq, s.framing, s.tail) for s in each.steps]) for each in tree]


def step_in_full(path, seq=1):
    inspection = inspect(path)
    reader = inspection.open_step(read_once(inspection, Depth.WHOLE)[0], seq, bounded=True)
    return reader.read(never), reader.request()


def entries(path):
    inspection = inspect(path)
    return transcript_of(inspection, read_once(inspection, Depth.WHOLE)[0])


def transcript_of(inspection, conversation):
    transcript = Transcript(inspection.owner(conversation).feed)
    list(transcript.update(conversation))
    return list(transcript.entries)


def steps_with(path, query):
    return sorted({match.step for match in inspector.search(query, path, ignore_case=True)})


def backdate(path, seconds=60):
    then = time.time() - seconds
    for each in (path, *Path(path).rglob("*")):
        os.utime(each, (then, then), follow_symlinks=False)
    return path


def fingerprint(root):
    """Every name, byte and modification time under a folder."""
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest())
        for path in (Path(root), *Path(root).rglob("*"))
    }


class Watch:
    """The screen's reading thread, with every snapshot that it has posted."""

    def __init__(self, *paths, poll=False, **options):
        self.reader = reader = LiveReader(inspect(*paths, **options), Selection(), PriceList(), poll=poll)
        reader.prime()
        self.frames, self.crashes = [reader.latest], []
        reader.start(lambda: self.frames.append(reader.latest), self.crashes.append)

    def until(self, condition, timeout=30):
        def holds():
            if self.crashes:
                raise self.crashes[0]
            return condition(snapshot := self.reader.latest) and snapshot

        return until(holds, timeout, lambda: self.reader.latest)

    def choose(self, conversation_id):
        tree = self.until(lambda snapshot: snapshot.progress == 1).tree
        key = next(each.key for each in tree if each.facts.id == conversation_id)
        self.reader.select(Selection(key))
        self.until(lambda snapshot: snapshot.shown.key == key)
        return self

    def until_ruled(self, *expected):
        return self.until(lambda snapshot: snapshot.shown and decision(snapshot.shown) == expected).shown

    def until_text(self, text):
        return self.until(lambda snapshot: snapshot.detail and [b.text for b in snapshot.detail.blocks][-1:] == [text])

    def seen(self):
        """Every verdict and framing that was ever on show."""
        shown = [each for frame in list(self.frames) for each in frame.tree]
        return {each.verdict for each in shown} | {s.framing for each in shown for s in each.steps if s.is_read}


def summary_of(tree):
    return summarise(tree, Period(), no_prices)
