"""A benchmark's trial may have several logs of one run. The richest is shown, with what the trial's result says."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from inspector.model.facts import Facts
from inspector.model.judged.assessment import Sighting
from inspector.model.vocabulary import Cause


def with_each_trial_once(sightings: Sequence[Sighting]) -> Sequence[Sighting]:
    trials = {found.folder: each for each in sightings if (found := each.digest.facts.trial) and found.folder}
    if not trials:
        return sightings
    shown: list[Sighting] = []
    logs: dict[str, dict[object, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
    for each in sightings:
        facts = each.digest.facts
        folder = trial_folder_of(facts, trials)
        (logs[folder][facts.source, facts.is_capture] if folder else shown).append(each)
    for folder, own in logs.items():
        richest, trial = _richest(list(own.values()), trials[folder]), trials[folder]
        shown += richest if any(each is trial for each in richest) else _with_the_result(richest, trial.digest.facts)
    return shown


def trial_folder_of(facts: Facts, folders: Collection[str]) -> str:
    """Return the one of the trials' folders that a conversation is of, if any."""
    path = facts.trial.folder if facts.trial and facts.trial.folder else facts.path
    while path and path not in folders:
        path = path.rpartition("/")[0]
    return path


def _richest(logs: Sequence[Sequence[Sighting]], trial: Sighting) -> Sequence[Sighting]:
    """A harness's own log has the retries and errors that a trajectory lacks. One that lacks much of the run is out."""
    most = max(map(_tokens, logs))

    def richness(log: Sequence[Sighting]) -> tuple[bool, ...]:
        digests = [each.digest for each in log]
        has_calls = any(each.newest and not each.newest.is_turn for each in digests)
        is_its_own = digests[0].facts.source != trial.digest.facts.source
        has_steps = any(each.step_count for each in digests)
        return 2 * _tokens(log) >= most, has_calls, has_steps, is_its_own == has_steps, not digests[0].facts.is_capture

    return max(logs, key=richness)


def _tokens(log: Sequence[Sighting]) -> int:
    return sum(each.digest.tokens[1] or 0 for each in log)


def _with_the_result(log: Sequence[Sighting], of_trial: Facts) -> Iterator[Sighting]:
    """That a trajectory stops with no answer is no news about another log."""
    error = of_trial.last_turn.runner_error
    tops = (each for each in log if not each.digest.facts.parent)
    main = max(tops, key=lambda each: (not each.digest.facts.housekeeping, each.digest.facts.born), default=None)
    for each in log:
        facts = replace(each.digest.facts, project=of_trial.project)
        if each is main:
            turn = replace(facts.last_turn, runner_error=None if error and error.cause is Cause.NO_ANSWER else error)
            facts = replace(facts, name=of_trial.name, goal=facts.name, trial=of_trial.trial, last_turn=turn)
        yield Sighting(replace(each.digest, facts=facts), each.driver)
