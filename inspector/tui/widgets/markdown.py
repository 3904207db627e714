"""Draws a model's Markdown with no links to click, and declines whatever would be slow or would lose text."""

import re

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, TableElement
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from inspector.present.markdown_tokens import whole_tokens
from inspector.present.spans import Tone
from inspector.present.text import safe
from inspector.tui.widgets.styling import themed_console

# With HTML on, `<goal>` would be parsed as a tag and not shown. A reference would repeat its address at every use.
# An escape would drop the backslash of a pattern or a path.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable(["image", "reference", "escape", "entity"])
# Two tables of 65,000 cells, in 3 kB of text, took 7 s. These limits hold any one message to a fraction of a second.
_MOST_CELLS, _MOST_BRACKETS, _MOST_TOKENS = 600, 300, 2500
_NARROWEST_COLUMN = 6
# A lexer's regular expressions can backtrack. These took at most 50 ms on 2,000 characters of repeated punctuation.
_LEXERS = re.compile("py(thon)?|(ba)?sh|js(on)?|javascript|ts|typescript|diff|rust|go|sql|toml|ya?ml")
_LONGEST_HIGHLIGHTED = 2000


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(self.text.plain, "heading")


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = self.text.plain.rstrip()
        lexer = self.lexer_name if _LEXERS.fullmatch(self.lexer_name) and len(code) <= _LONGEST_HIGHLIGHTED else "text"
        yield Syntax(code, lexer, theme=self.theme, word_wrap=True, padding=(0, 1))


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


class _Markdown(Markdown):
    elements = Markdown.elements | {"heading_open": _Heading, "fence": _Code, "code_block": _Code, "table_open": _Table}


def markdown_lines(text: str, cells: int, dark: bool) -> list[Text] | None:
    """Lay out sanitised Markdown. Return None if it should be shown as it was written."""
    if text.count("[") > _MOST_BRACKETS or not _tables_fit(text, cells):
        return None
    document = _Markdown("", code_theme="github-dark" if dark else "friendly", hyperlinks=False)
    if (tokens := whole_tokens(_PARSER, text)) is None:
        return None
    document.parsed = tokens
    # Each level of nesting takes up to four columns, and the parser drops what lies deeper than its limit.
    is_too_deep = any(token.level >= min(16, cells // 4) for token in tokens)
    if is_too_deep or sum(1 + len(token.children or ()) for token in tokens) > _MOST_TOKENS:
        return None
    console = themed_console(dark)
    options, style = console.options.update(width=cells), console.get_style(Tone.PLAIN)
    lines = console.render_lines(document, options, style=style, pad=False)
    # A link's address is decoded, so `&#x202e;` in one becomes a control only now.
    return [Text.assemble(*((safe(each.text).expandtabs(1), each.style or "") for each in line)) for line in lines]


def _tables_fit(text: str, cells: int) -> bool:
    """Bound the tables before parsing them: the parser pads each line, up to the next blank one, to a full row."""
    columns = total = 0
    for line in text.split("\n"):
        if not line.strip(" "):
            columns = 0
        elif "|" in line and "-" in line and not line.strip("|-:> "):
            columns = max(columns, line.strip("|> ").count("|") + 1)
        total += columns
        if total > _MOST_CELLS or columns * _NARROWEST_COLUMN > cells:
            return False
    return True
