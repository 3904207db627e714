"""Turns the shared wording into Rich text, and gives each named style its colour."""

from functools import cache

from rich.console import Console
from rich.text import Text
from rich.theme import Theme

from inspector.present.spans import Line, Tone
from inspector.present.text import safe

# The names of some styles, then how they look on a dark background and on a light one.
_STYLES = (
    (f"{Tone.PLAIN} markdown.list", "#dcdfe4", "#1f2328"),
    (f"{Tone.DIM} json.brace markdown.block_quote markdown.hr markdown.link_url", "#8b929e", "#5f6772"),
    (f"{Tone.STRONG}", "bold #ffffff", "bold #000000"),
    (f"{Tone.GOOD}", "#7ec98f", "#17702f"),
    (f"{Tone.BAD}", "#ff7b72", "#c01c28"),
    (f"{Tone.WARN} markdown.code json.number json.bool_true json.bool_false json.null", "#e5b455", "#8a5a00"),
    (f"{Tone.LIVE}", "#56c8e0", "#006a85"),
    (f"{Tone.ACCENT} json.key markdown.link markdown.item.bullet markdown.item.number", "#82aaff", "#0b57c2"),
    (f"{Tone.THINKING}", "italic #a59bc4", "italic #6a589c"),
    ("heading markdown.table.header", "bold #82aaff", "bold #0b57c2"),
    ("json.str", "#a5d6a7", "#17702f"),
    ("rule markdown.table.border", "#3b414b", "#b9c0c9"),
    ("cursor", "on #24405f", "on #cfe2fb"),
    ("cursor.unfocused", "on #262a31", "on #e6e9ed"),
    (f"{Tone.MATCH}", "bold underline #000000 on #f2cc60", "bold underline #000000 on #f2cc60"),
)


@cache
def themed_console(dark: bool) -> Console:
    """Return a console that knows our styles. It only renders, and never prints."""
    styles = {name: on_dark if dark else on_light for names, on_dark, on_light in _STYLES for name in names.split()}
    return Console(theme=Theme(styles))


def styled(line: Line) -> Text:
    """Convert spans to Rich text, without parsing any markup."""
    return Text.assemble(*((safe(span.text), span.tone) for span in line))


def clipped(text: Text, cells: int, *, pad: bool = False) -> Text:
    """Cut the text to a width, in place, and mark the cut with an ellipsis."""
    text.truncate(max(0, cells), overflow="ellipsis" if cells > 0 else "crop", pad=pad)
    return text


def wrapped(text: Text, cells: int) -> list[Text]:
    return list(text.wrap(themed_console(True), max(2, cells), overflow="fold"))
