"""Parses a model's Markdown into tags and text, which a template then prints with autoescaping.

HTML, links, images and entities are not parsed, so they show as they were written.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from inspector.present.markdown_tokens import whole_tokens

_RULES = ("backticks", "blockquote", "emphasis", "fence", "heading", "list", "table")
_PARSER = MarkdownIt("zero").enable(_RULES)
_LONGEST = 10_000
_MOST_CELLS = 2_000  # The parser pads every line of a table to its widest row.
_DEEPEST = 16  # The parser drops what is nested more than 20 deep.


class Element(NamedTuple):
    """A tag that opens, text, and a tag that closes. Any of them may be empty."""

    opens: str = ""
    text: str = ""
    closes: str = ""
    start: int | None = None
    """The first number of a numbered list."""


def markdown_elements(text: str) -> list[Element]:
    """Return nothing if the text is better shown as it was written: it is plain, or would be slow or lose words."""
    if len(text) > _LONGEST or not any(mark in text for mark in ("`", "**", "# ", "\n- ", "|")):
        return []
    lines = text.split("\n")
    if max(line.count("|") for line in lines) * len(lines) > _MOST_CELLS:
        return []
    tokens = whole_tokens(_PARSER, text) or []
    return [] if any(token.level >= _DEEPEST for token in tokens) else list(_elements(tokens))


def _elements(tokens: Sequence[Token]) -> Iterator[Element]:
    for token in tokens:
        tag = "h5" if token.type.startswith("heading") else token.tag
        if token.children:
            yield from _elements(token.children)
        elif token.nesting > 0:
            start = token.attrGet("start")
            yield Element(opens=tag, start=None if start is None else int(start))
        elif token.nesting < 0:
            yield Element(closes=tag)
        else:
            tag = "pre" if token.type == "fence" else tag
            yield Element(tag, token.content, tag)
