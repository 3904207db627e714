import unicodedata

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from inspector.export.markdown import syntax as markdown
from inspector.present import units
from inspector.present.spans import Span, fit, plain, wrap
from inspector.present.text import one_line, safe

names = st.text("ab é割り勘🙂…✓", max_size=60)
markup = st.lists(st.sampled_from([*"`*_[]()<>|#\\\n !&;x", "```", "~~~", "<b>", "\r", "&lt;"])).map("".join)


def test_no_character_that_a_terminal_acts_on_survives():
    left = set(safe("".join(map(chr, range(0x11000)))))
    assert {each for each in left if unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp")} == {"\t", "\n"}
    assert not {each for each in left if unicodedata.bidirectional(each) in ("RLO", "LRO", "RLE", "LRE", "RLI", "LRI")}


def test_controls_are_spelled_out_rather_than_dropped():
    assert safe("a\x1b[2Jb\r\nc\rd\u202e\udcb2") == "a\\x1b[2Jb\nc\\rd\\u202e\ufffd"


def test_a_cut_is_marked():
    assert one_line("one\ntwo   three", 10) == "one two t…"
    assert one_line("one" + " " * 100 + "two", 10).endswith(("two", "…"))


@given(names, st.integers(0, 40))
def test_widths_are_in_cells(text, cells):
    fitted = plain(fit([Span(text)], cells))
    assert cell_len(fitted) == cells
    assert fitted.startswith(text) or "…" in fitted or not cells


@given(names, st.integers(2, 30))
def test_wrapping_loses_nothing_but_spaces(text, cells):
    rows = [plain(row) for row in wrap([Span(text)], cells)]
    assert max(map(cell_len, rows)) <= cells
    assert "".join(rows).replace(" ", "") == text.replace(" ", "")


@given(markup)
def test_text_cannot_leave_its_table_cell(text):
    tokens = MarkdownIt("js-default").parse(f"| a | b |\n| --- | --- |\n| {markdown.cell(text)} | last |")
    cells = [token.children for token in tokens if token.type == "inline"][2:]
    assert {piece.type for cell in cells for piece in cell} == {"text"}
    assert ["".join(piece.content for piece in cell) for cell in cells] == [one_line(text), "last"]


@given(markup)
def test_text_cannot_leave_its_code_fence(text):
    assert [token.type for token in MarkdownIt().parse(markdown.fenced(text))] == ["fence"]


def test_units_never_round_into_nonsense_and_unknown_is_not_zero():
    assert [units.count(n) for n in (None, 0, 999, 1000, 99_960, 999_600)] == ["–", "0", "999", "1.0k", "100k", "1.0M"]
    assert [units.duration(n) for n in (None, 0, 3.21, 59.7, 3725)] == ["–", "<1s", "3.2s", "1m00s", "1h02m"]
