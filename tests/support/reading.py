"""Readings in this process: once, as a command takes them, and live, as the screen does."""

import hashlib
import os
import time
from pathlib import Path

import inspector
from inspector.discovery.opening import open_paths
from inspector.live.reader import LiveReader
from inspector.live.snapshot import Selection
from inspector.model.driver import NOBODY
from inspector.model.judged.assessment import Sighting
from inspector.present.rows import row_of
from inspector.pricing.price_list import PriceList
from inspector.queries.counting.totals import totals_of
from inspector.queries.filter import EVERYTHING
from inspector.queries.history import History
from inspector.queries.opened import Opened
from inspector.queries.transcript import whole_transcripts
from inspector.reading.details import read_step
from inspector.reading.inspection import Inspection, recognition_for
from inspector.rules.digester import Digester
from inspector.rules.judge import judge_all
from inspector.rules.verdict import STALLED_AFTER
from inspector.system.probe import Probe


class Read:
    """A conversation's row, together with its facts and its steps."""

    def __init__(self, opened):
        self.opened, self.row, self.facts, self.steps = opened, opened.row, opened.facts, opened.steps

    def __getattr__(self, name):
        return getattr(self.row, name)


def until(condition, timeout=30, explain=lambda: ""):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"the condition never held\n{explain()}"
        time.sleep(0.005)
    return value


def history_of(*paths, probe=None, clock=None, stalled_after=STALLED_AFTER, use_cache=False):
    probe, recognition = probe or Probe(), recognition_for(clock, use_cache=use_cache)
    places = open_paths([os.fspath(path) for path in paths], recognition, (), probe)
    return History(Inspection(places, recognition, probe), stalled_after=stalled_after)


def live_reader(*paths, poll=False, **options):
    history = history_of(*paths, **options)
    (reader := LiveReader(history, Selection(), PriceList(history.inspection.cache), poll=poll)).prime()
    return reader


def read(*paths, **options):
    return list(map(Read, history_of(*paths, **options).open()))


def only(*paths, **options):
    (conversation,) = read(*paths, **options)
    return conversation


def decision(conversation):
    return conversation.verdict, conversation.cause


def framings(conversation):
    return [step.framing for step in conversation.steps]


def gist(tree):
    """What two readings of the same bytes must agree on."""
    return [(each.facts.id, decision(each), [(s.seq, s.framing, s.tail) for s in each.steps]) for each in tree]


def agrees(snapshot, fresh):
    """Whether the live view has the rows of a fresh reading, and its steps for the conversation on show."""

    def outline(rows):
        return [(each.id, decision(each), each.step_count, each.tokens) for each in rows]

    shown = [each for each in fresh if snapshot.shown and each.key == snapshot.shown.key]
    return outline(snapshot.rows) == outline(fresh) and (not shown or gist([Read(snapshot.opened)]) == gist(shown))


def feed_of(path):
    (feed,) = filter(None, history_of(path).inspection.places[0].scan())
    return feed


def judged(recorded, driver=NOBODY):
    """What is said of some conversations that a feed or a builder has given."""
    runs = judge_all([Sighting(Digester().digest(each), driver) for each in recorded], 0.0)
    steps = {each.facts.id: each.steps for each in recorded}
    return [Read(Opened(row_of(run, run.id, 0.0), run.facts, steps[run.id])) for run in runs]


def glance(path):
    """What the screen shows of a file before it has read it."""
    (feed := feed_of(path)).observe(Probe())
    return judged(feed.glance())


def step_in_full(path, seq=1):
    first = (history := history_of(path)).open()[0]
    return read_step(history.owner(first.key), (first.row.id, seq))


def entries(path, at=0):
    history = history_of(path)
    return list(next(whole_transcripts(history, [history.open()[at]]))[1])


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
        self.reader = reader = live_reader(*paths, poll=poll, **options)
        self.frames, self.crashes = [reader.latest], []
        reader.start(lambda: self.frames.append(reader.latest), self.crashes.append)

    def until(self, condition, timeout=30):
        def holds():
            if self.crashes:
                raise self.crashes[0]
            return condition(snapshot := self.reader.latest) and snapshot

        return until(holds, timeout, lambda: self.reader.latest)

    def choose(self, conversation_id):
        rows = self.until(lambda snapshot: snapshot.progress == 1).rows
        key = next(each.key for each in rows if each.id == conversation_id)
        self.reader.select(Selection(key))
        self.until(lambda snapshot: snapshot.shown.key == key and snapshot.opened.is_whole)
        return self

    def until_ruled(self, *expected):
        def is_ruled(snapshot):
            return snapshot.shown and decision(snapshot.shown) == expected and snapshot.opened.is_whole

        return Read(self.until(is_ruled).opened)

    def until_text(self, text):
        return self.until(lambda snapshot: snapshot.detail and [b.text for b in snapshot.detail.blocks][-1:] == [text])

    def seen(self):
        """Every verdict and framing that was ever on show."""
        frames = list(self.frames)
        verdicts = {row.verdict for frame in frames for row in frame.rows}
        return verdicts | {step.framing for frame in frames for step in frame.steps}


def summary_of(*paths, **options):
    history = history_of(*paths, **options)
    return totals_of(history.read(), EVERYTHING, history.prices)
