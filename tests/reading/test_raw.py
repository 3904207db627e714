import pytest

from inspector.reading.raw import Pager


def page(path, number=None, line=None):
    work = Pager(str(path), path.name).page(number, line)
    while True:
        try:
            next(work)
        except StopIteration as done:
            return done.value


@pytest.fixture
def long_file(tmp_path):
    (path := tmp_path / "response.json").write_text("".join(f'{{"line": {n}}}\n' for n in range(1, 40_001)))
    return path


def test_the_pages_hold_every_line_once_under_its_own_number(long_file):
    lines = [line for number in range(page(long_file, 0).pages) for line in page(long_file, number).lines]
    assert [(line.number, line.text) for line in lines] == [(n, f'{{"line": {n}}}') for n in range(1, 40_001)]


def test_any_line_can_be_turned_to(long_file):
    edge = page(long_file, 1).lines[0].number
    for line in (1, edge - 1, edge, edge + 1, 40_000):
        assert line in [each.number for each in page(long_file, line=line).lines]


def test_unparseable_bytes_are_labelled_and_shown(tmp_path):
    (path := tmp_path / "response.json").write_bytes(b'{"type":"end"}\n\xff oops\n')
    assert [line[1:3] for line in page(path).lines] == [('{"type":"end"}', False), ("\\xff oops", True)]
