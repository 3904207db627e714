"""The colours of the inks, on a dark and on a light background."""

from functools import cache

from rich.style import Style

from inspector.core.spans import Ink

_COLOURS = {
    Ink.PLAIN: ("#dcdfe4", "#1f2328"),
    Ink.DIM: ("#8b929e", "#5f6772"),
    Ink.STRONG: ("bold #ffffff", "bold #000000"),
    Ink.GOOD: ("#7ec98f", "#17702f"),
    Ink.BAD: ("#ff7b72", "#c01c28"),
    Ink.WARN: ("#e5b455", "#8a5a00"),
    Ink.LIVE: ("#56c8e0", "#006a85"),
    Ink.ACCENT: ("#82aaff", "#0b57c2"),
    Ink.THINKING: ("italic #a59bc4", "italic #6a589c"),
    Ink.KEY: ("#82aaff", "#0b57c2"),
    Ink.STRING: ("#a5d6a7", "#17702f"),
    Ink.NUMBER: ("#e5b455", "#8a5a00"),
}


class Palette:
    def __init__(self, dark: bool) -> None:
        def pick(on_dark: str, on_light: str) -> Style:
            return Style.parse(on_dark if dark else on_light)

        self.dark = dark
        self.inks = {ink: pick(*colours) for ink, colours in _COLOURS.items()}
        self.rule = pick("#3b414b", "#b9c0c9")
        self.cursor = pick("on #24405f", "on #cfe2fb")
        self.resting_cursor = pick("on #262a31", "on #e6e9ed")
        self.match = Style.parse("bold underline #000000 on #f2cc60")


palette = cache(Palette)
