"""The `keep` command."""

import errno
import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

from inspector.acting.keeping import Outcome, holding, keep_file
from inspector.cli.output import Output
from inspector.discovery.kept import kept_folder
from inspector.kit.feed import Feed
from inspector.model.problem import InspectError
from inspector.model.vocabulary import EXIT_USAGE
from inspector.present import units
from inspector.present.spans import Span, Tone
from inspector.present.text import one_line
from inspector.queries.history import History
from inspector.rules.doubles.trials import trial_folder_of
from inspector.system import files

_STORED_DEPTH = 4
_WORDS = {
    Outcome.ADDED: "new",
    Outcome.CONTINUED: "longer",
    Outcome.DIVERGED: "rewritten, and kept beside the old copy",
    Outcome.UNCHANGED: "unchanged",
}


def run(history: History, options: Namespace, out: Output) -> int:
    folder, code = kept_folder(), 0
    feeds = {each.feed: runs for each, runs in history.by_feed(history.read()).items() if not each.feed.kept_in}
    feeds |= {each: [] for each in _other_logs_of_trials(history) if each not in feeds}
    paths, outcomes = dict.fromkeys(path for feed in feeds for path in _files_of(feed)), dict.fromkeys(Outcome, 0)
    with holding(folder):
        for at, path in enumerate(paths):
            out.progress(at / len(paths))
            try:
                outcomes[keep_file(path, folder)] += 1
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
                    raise InspectError(f"{folder}: {error.strerror}. What was kept before is whole.") from None
                code = EXIT_USAGE
                out.warn(f"{path}: cannot be kept: {files.describe(error)}")
    kept = sum(len(runs) for feed, runs in feeds.items() if feed.parts)
    not_files = Counter(run.source for feed, runs in feeds.items() if not feed.parts for run in runs)
    if options.json:
        counts = {outcome.value: count for outcome, count in outcomes.items()}
        out.document({"path": folder, "conversations": kept, **counts, "not_files": not_files})
        return code
    said = ", ".join(f"{count:,} {_WORDS[outcome]}" for outcome, count in outcomes.items() if count)
    files_said = f" Files: {said}." if said else ""
    out.paragraph(
        [Span(f"Found {units.plural(kept, 'conversation')}, now kept in {one_line(folder, 4096)}.{files_said}")]
    )
    out.paragraph([Span("Later runs are kept only if you run this again.", Tone.DIM)])
    for source, count in not_files.items():
        out.paragraph(
            [Span(f"Not kept: {count:,} of {source}, whose store is a database or a tree of folders.", Tone.WARN)]
        )
    return code


def _other_logs_of_trials(history: History) -> Iterator[Feed]:
    """Only one log of a trial is shown, and the others are part of it too."""
    folders = {run.facts.trial.folder for run in history.read() if run.facts.trial and not run.facts.kept} - {""}
    for tracked in history.inspection.tracked.values() if folders else ():
        if any(trial_folder_of(each.digest.facts, folders) for each in tracked.sightings):
            yield tracked.feed


def _files_of(feed: Feed) -> Iterator[str]:
    """A run's own file comes last, so that its copy never lacks a side file. A link could lead anywhere."""
    stored = files.files_below(feed.stored_texts, _STORED_DEPTH) if feed.stored_texts else ()
    yield from (path for path in stored if os.path.realpath(path) == path and os.path.isfile(path))
    yield from (path for path in feed.parts if path == feed.path or os.path.isfile(path))
