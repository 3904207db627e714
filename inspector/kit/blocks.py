"""Reads the content of messages, which most formats write in the same ways."""

import re
from typing import Any

from inspector.system.json_values import objects, text

# A harness names its own tags with several words, as in `<ide_opened_file>`. Users write `<task>` or `<div>`.
_HARNESS_TAG = re.compile(r"\s*<([A-Za-z]+(?:[-_][A-Za-z]+)+)(?:\s[^<>]*)?>")


def flatten(content: Any) -> str:
    """Return the text of a string or a list of blocks. A block with no text, such as an image, shows as its type."""
    if type(content) is str:
        return content
    return "\n".join(
        text(block["text"]) if "text" in block else f"[{text(block.get('type')) or 'block'}]"
        for block in objects(content)
    )


def own_words(content: Any) -> str:
    """Return what a user wrote in a message: its text, without the tagged notes that a harness puts first."""
    texts = [content] if type(content) is str else [text(block.get("text")) for block in objects(content)]
    return "\n".join(filter(None, map(_without_leading_tags, texts)))


def inside_tag(tag: str, said: str) -> str:
    return said.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def untagged(said: str) -> str:
    """Return the text with all its tags taken out."""
    return re.sub(r"</?[A-Za-z][^<>]*>", "", said[:4000]).strip()


def _without_leading_tags(said: str) -> str:
    at = 0
    while opening := _HARNESS_TAG.match(said, at):
        closing = f"</{opening[1]}>"
        if opening[0].endswith("/>"):
            at = opening.end()
        elif (found := said.find(closing, opening.end())) >= 0:
            at = found + len(closing)
        else:
            return ""
    return said[at:].strip()
