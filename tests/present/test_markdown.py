import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from inspector.export.markdown import syntax as markdown
from inspector.present.labels import command
from inspector.present.text import one_line

PIECES = [*"\\`*_~$[]()<>!&#;|@:-+=.1a \né", "**", "~~", "```", "&amp;", "<b>", "](x)", "[a]: b", "<a@b.c>", "1. "]
marked_up = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(str.strip)
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def parsed(source):
    tokens = PARSER.parse(source)
    pieces = [piece for token in tokens for piece in token.children or () if piece.content or piece.type != "text"]
    blocks = [token.type for token in tokens if token.nesting >= 0 and token.type != "inline"]
    return blocks, {piece.type for piece in pieces}, "".join(piece.content for piece in pieces)


@given(marked_up)
def test_text_from_disk_never_becomes_markup(text):
    line = one_line(text)
    assert parsed(markdown.paragraph(text)) == (["paragraph_open"], {"text"}, line)
    assert parsed(markdown.heading(2, text)) == (["heading_open"], {"text"}, line)
    assert parsed(f"- Name: {markdown.inline(text)}")[1:] == ({"text"}, f"Name: {line}")
    assert parsed(markdown.table(["a", "b"], [[text, text]]))[1:] == ({"text"}, f"ab{line}{line}")
    assert parsed(f"- {'Id:'} {markdown.code(text)}")[1:] == ({"text", "code_inline"}, f"Id: {command(text)}")


@pytest.mark.parametrize("text", ["~$0.003, or ~$0.01", "a_b_c 2 * 3 *.py", "[x] a < b && c | d", "me@a.b C:\\dir #1"])
def test_what_would_not_act_is_not_escaped(text):
    assert markdown.inline(text) == text


def test_what_only_github_acts_on_is_escaped():
    assert markdown.inline("$x$ ~y~ @you") == r"\$x\$ \~y\~ \@you"
