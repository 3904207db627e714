"""Steps and records straight from marks, for rules that no one format reaches in full."""

from inspector.model.facts import Facts, LastTurn, Recorded
from inspector.model.judged.assessment import Sighting
from inspector.model.step import Step
from inspector.rules.classifier import Classifier
from inspector.rules.digester import Digester


def tail(*marks, **options):
    (classifier := Classifier()).feed(marks)
    return classifier.tail(**options)


def run(driver, *calls, steps=(), **facts):
    """A conversation with a step for each list of marks. `facts` may be those of its last turn."""
    turn = LastTurn(**{name: facts.pop(name) for name in LastTurn.__struct_fields__ if name in facts})
    steps = steps or tuple(Step(seq, tail(*marks)) for seq, marks in enumerate(calls, 1))
    recorded = Recorded(Facts("scope", "id", "source", "name", "path", last_turn=turn, **facts), steps)
    return Sighting(Digester().digest(recorded), driver)
