import time

import pytest

from inspector.model.detail import Entry
from inspector.model.vocabulary import Role
from inspector.present.spans import Span
from inspector.tui.panes.step_filter import StepFilter
from inspector.tui.panes.transcript_pane import TranscriptPane
from inspector.tui.widgets.paragraphs import LONGEST_SPAN, Paragraph, Syntax, arguments, lay_out
from inspector.tui.widgets.styling import themed_console


def laid_out(text, syntax=Syntax.MARKDOWN, cells=80):
    return lay_out(Paragraph((Span(text),), syntax=syntax), cells, True)


def shown(text, syntax=Syntax.MARKDOWN, cells=80):
    return "\n".join(line.plain.rstrip() for line in laid_out(text, syntax, cells))


def filled(unit):
    return unit * (LONGEST_SPAN // len(unit))


COSTLY_SHAPES = {
    "a wide table of short rows": ("|a" * 150 + "|\n" + "|-" * 150 + "|\n" + "x\n" * 290 + "\n") * 2,
    "a long table": "|a" * 12 + "|\n" + "|-" * 12 + "|\n" + "x\n" * 590,
    "a quoted table": ">" + "|a" * 150 + "|\n>" + "|-" * 150 + "|\n" + ">x\n" * 430,
    "a long reference, often used": "[a]: http://" + "x" * 15_000 + "\n\n" + "[a] " * 290,
    "unmatched brackets": filled("!["),
    "unmatched emphasis": filled("*a _b "),
    "unclosed links": "[a](" * 290 + "(" * 15_000,
    "tiny paragraphs": filled("a\n\n"),
    "nested lists": ("- " * 7 + "a\n") * 590,
    "tiny code blocks": "```py\na\n```\n" * 199,
    "code that makes a lexer backtrack": "```c\n" + "a " * 900 + "\n```\n```java\n" + "a\n" * 500 + "```",
    "entities": filled("&#x202e;"),
    "combining marks": "a" + filled("\u0301\u200d"),
    "wide letters": filled("漢"),
    "controls": filled("\x1b"),
    "unclosed strings": filled(' "\\'),
}


@pytest.mark.parametrize("shape", COSTLY_SHAPES)
def test_no_shape_of_text_is_slow_to_lay_out(shape):
    shown("```py\nimported = True\n```")
    start = time.thread_time()
    pane = TranscriptPane()
    pane.draw("key", "name", [Entry(Role.TEXT, "model", COSTLY_SHAPES[shape])], StepFilter.ALL, running=False)
    assert lay_out(pane.paragraphs[1], 80, True)
    assert time.thread_time() - start < 1


def test_an_enormous_field_name_is_cut():
    (paragraph,) = arguments('{"' + "k" * 300_000 + '": 1}')
    lines = lay_out(paragraph, 100, True)
    assert (len(lines), lines[-1].plain) == (LONGEST_SPAN // 100 + 1, "…1")


def test_an_ordinary_table_is_drawn_and_loses_no_letter():
    text = shown("| name | path |\n|---|---|\n| **a** | " + "z" * 100 + " |", cells=40)
    assert ("|" in text, "**" in text, text.count("z")) == (False, False, 100)


@pytest.mark.parametrize("text", ["> " * 30 + "deep", "- " * 30 + "deep", "<deep>", "[a]: deep", "![a](deep)"])
def test_markdown_loses_no_text(text):
    assert "deep" in shown(text)


@pytest.mark.parametrize("syntax", Syntax)
def test_markup_and_controls_are_shown_as_text(syntax):
    assert shown("[b]x [/src/a] \x1b[2J :smile:", syntax) == "[b]x [/src/a] \\x1b[2J :smile:"


def test_json_keys_strings_and_numbers_differ_in_colour():
    (line,) = laid_out('{"key": ["string", 1]}', Syntax.JSON)
    styles = [line.get_style_at_offset(themed_console(True), line.plain.index(word)) for word in ("key", "string", "1")]
    assert len({style.color for style in styles}) == 3
