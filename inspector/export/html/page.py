"""Renders conversations as one HTML page that has no script and loads nothing.

Every value that a template prints passes the sanitiser, and then Jinja's autoescaping.
"""

import base64
import hashlib
from datetime import UTC, datetime
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from inspector.export.html import page_sections
from inspector.export.html.links import Links
from inspector.export.html.overview import lanes_of
from inspector.export.html.page_markdown import markdown_elements
from inspector.export.html.page_text import text_pieces
from inspector.export.redaction.cleaning import cleaned
from inspector.export.redaction.secrets import Redactor
from inspector.model.step import Step
from inspector.model.vocabulary import Role
from inspector.present import changes_text, cost_text, labels, standing, step_table, timeline_text, units
from inspector.present.history import error_table
from inspector.present.history.summary_text import time_text
from inspector.present.spans import clip, plain
from inspector.present.text import one_line, safe
from inspector.queries.counting.totals import totals_of
from inspector.queries.filter import EVERYTHING
from inspector.queries.history import History
from inspector.rules.timeline import bars_of
from inspector.version import __version__

_MOST_OPEN = 5
_FOR_TEMPLATES = {
    "changes_text": changes_text,
    "cost_text": cost_text,
    "labels": labels,
    "standing": standing,
    "timeline_text": timeline_text,
    "units": units,
    "Role": Role,
    "lanes_of": lanes_of,
    "time_text": time_text,
    "bars_of": bars_of,
    "clip": clip,
    "error_table": error_table,
    "step_table": step_table,
    "markdown_elements": markdown_elements,
    "one_line": one_line,
    "plain": plain,
    "text_pieces": text_pieces,
    "version": __version__,
}


def render_page(history: History, redactor: Redactor) -> str:
    """Only the conversations that get a section of their own have their steps read."""
    runs = history.read()
    tree, totals = list(map(history.row, runs)), totals_of(runs, EVERYTHING, history.prices)
    ordered = page_sections.by_urgency(tree)
    listed = page_sections.most_urgent(ordered, page_sections.MOST_LISTED)
    chosen = history.open(page_sections.most_urgent(listed, page_sections.MOST_SECTIONS))
    sections = page_sections.read_sections(history, list(map(page_sections.with_previews_marked, chosen)), redactor)
    anchors = {each.key: f"c{at}" for at, each in enumerate(listed, 1) if each.key in sections}
    keys, now = {each.key for each in tree}, history.now
    style = files(__package__).joinpath("templates/page.css").read_text("utf-8")
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=lambda value: safe(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.tests["call"] = lambda subject: isinstance(subject, Step)
    environment.tests["problem"] = labels.is_problem
    environment.globals |= _FOR_TEMPLATES | {"now": now, "prices": history.prices, "links": Links(sections, anchors)}
    return environment.get_template("page.html").render(
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        tree=tree,
        is_one_family=sum(each.parent_key not in keys for each in tree) == 1,
        totals=totals,
        opened=[each.key for each in listed if each.key in sections and each.parent and each.is_trouble][:_MOST_OPEN],
        rows=[(row, sections.get(each.key)) for row, each in zip(cleaned(listed, redactor), listed, strict=True)],
        unlisted=len(ordered) - len(listed),
        without_section=len(listed) - len(chosen),
        housekeeping=len(tree) - len(ordered),
        problems=cleaned(history.inspection.problems, redactor),
        zone=datetime.fromtimestamp(now, UTC).astimezone().tzname(),
        redactor=redactor,
    )
