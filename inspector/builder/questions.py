"""Reads a question for the user from a tool call. The harnesses' tools for that take much the same input."""

from itertools import islice

from inspector.model.events import ToolAsked
from inspector.model.facts import Evidence, OpenQuestion
from inspector.system.json_values import items, obj, objects, parse, text

QUESTION_TOOLS = frozenset(
    ("AskUserQuestion", "request_user_input", "request_user_input_async", "question", "ask_user", "ask_user_question")
)


def question_in(asked: ToolAsked, evidence: Evidence) -> OpenQuestion:
    given = obj(parse(asked.input.encode()) if type(asked.input) is str else asked.input)
    questions = objects(given.get("questions")) or [given]
    said = " ".join(text(each.get("question") or each.get("title") or each.get("header")) for each in questions)
    offered = (option for each in questions for option in items(each.get("options") or each.get("choices")))
    options = filter(None, (text(option) or text(obj(option).get("label")) for option in offered))
    return OpenQuestion(
        said.strip()[:2000], tuple(islice(options, 40)), asked.id, not asked.name.endswith("_async"), evidence
    )
