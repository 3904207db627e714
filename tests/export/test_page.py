import os
import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.export.html import page_sections
from inspector.export.html.cutting import fair_limit
from inspector.present.text import safe
from inspector.tui.widgets.markdown import markdown_lines
from tests.support import recordings
from tests.support.claude import calling, prompt, reply, result, write_session
from tests.support.export import Page
from tests.support.litany import answer, failure

HOSTILE = (
    "</title></svg></div><script>document.title='ran'</script><img src=x onerror=alert(1)>\"'><!--"
    " {{ 7 * 7 }} ![a](a.png) [b](javascript:alert(1)) &#x202e; \x1b]0;x\x07 \x00 \u202e \udcb2"
)
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")


def long_session(root, steps):
    rows = [prompt("The first prompt.")]
    for at in range(1, steps + 1):
        edit = {"file_path": f"/work/{at}.py", "old_string": "old", "new_string": f"new {at}\n" * 200}
        rows.append(calling("Edit", edit, call=f"t{at}", key=f"m{at}", at=2 * at))
        rows.append(result(f"output {at}. " * 300, call=f"t{at}", failed=at == 3, at=2 * at + 1))
    return write_session(root, *rows, reply(key="last", at=2 * steps + 2))


def test_the_verdict_and_the_way_out_come_first(workspace, program):
    agent = workspace.agent("FixCheckout").ran("pytest -x")
    agent.step(failure(401, "invalid key"))
    text = Page(program("export", workspace).stdout).text
    order = ("FixCheckout", "✗ failed", "Fix the API key", f"advance {workspace.path} {agent.id}", "bash: pytest -x")
    assert sorted(order, key=text.index) == list(order)


def test_a_page_has_the_timeline_the_transcript_and_the_diffs(tmp_path, program):
    page = Page(program("export", long_session(tmp_path, 2)).stdout)
    assert {"c1-timeline", "c1-steps", "c1-transcript", "c1-changes"} <= set(page.values("id"))
    assert page.tags.count("rect") == 5
    assert "output 2. " * 299 in page.text
    assert "2 files changed, +400 -2" in page.text
    assert "left out" not in page.text.lower()


def test_a_warning_is_shown(workspace, program):
    agent = workspace.agent("Looping")
    for _ in range(6):
        agent.ran("make")
    assert "ran 6 times in a row" in Page(program("export", workspace).stdout).text


def test_the_most_urgent_family_is_listed_first(workspace, program):
    workspace.agent("Fine", answer())
    workspace.agent("Helper", failure(401), parent=workspace.agent("Lead", answer()))
    text = Page(program("export", workspace).stdout).text
    assert text.index("Lead") < text.index("Helper") < text.index("Fine")
    assert "1 of its descendants needs attention" in text


def test_every_cut_is_marked(tmp_path, program, monkeypatch):
    limits = {"MOST_STEPS": 10, "MOST_ENTRIES": 20, "MOST_TIMELINE_ROWS": 11, "MOST_EDITS": 5}
    for name, limit in (limits | {"TRANSCRIPT_CHARACTERS": 9_000, "DIFF_CHARACTERS": 2_000}).items():
        monkeypatch.setattr(page_sections, name, limit)
    page = Page(program("export", long_session(tmp_path, 30)).stdout)
    assert re.findall(r"Left out of this \w+: (\d+)", page.text) == ["50", "21", "38", "25"]
    assert "✗ Edit: /work/3.py" in page.text
    assert "The first prompt." in page.text.partition("Transcript")[2]
    assert page.text.count("characters left out]") >= 20


def test_conversations_that_do_not_fit_are_counted(workspace, program, monkeypatch):
    monkeypatch.setattr(page_sections, "MOST_LISTED", 3)
    monkeypatch.setattr(page_sections, "MOST_SECTIONS", 1)
    for name in "ABC":
        workspace.agent(name, answer())
    workspace.agent("Broken", failure(401))
    text = Page(program("export", workspace).stdout).text
    assert "Left out of this page: 1 less" in text
    assert "Listed without details: 2 less" in text
    assert "Fix the API key" in text


def test_earlier_steps_are_folded_and_none_is_lost(tmp_path, program):
    page = Page(program("export", long_session(tmp_path, 110)).stdout)
    assert "Steps 1 to 61 · 1 with a problem" in page.text
    assert [f"c1-s{seq}" for seq in range(1, 112)] == [own for own in page.values("id") if re.match(r"c1-s[0-9]", own)]
    assert "The whole run" in page.text


def test_every_link_has_its_one_target(program):
    page = Page(program("export", recordings.ROOT, recordings.ROOT.with_name("cases")).stdout)
    assert len(set(page.values("id"))) == len(page.values("id"))
    assert {link[1:] for link in page.values("href")} <= set(page.values("id"))


def test_evidence_is_quoted_and_not_given_as_a_path(tmp_path, program):
    text = Page(program("export", write_session(tmp_path, prompt(), calling(marker="in the record"))).stdout).text
    assert ("in the record" in text, str(tmp_path) in text) == (True, False)


@pytest.mark.parametrize(
    "said",
    [
        "`a` *.pyc and src/*.log and lib/*.tmp",
        "`a` 2*3*4 and 2**3**4",
        "`a` **/x and **/y",
        "|a|b|\n|-|-|\n|1|2|extra|",
        "`a`\n\n3. x\n7. y",
    ],
)
def test_markdown_loses_no_word_or_sign_on_the_page_or_the_screen(tmp_path, program, said):
    page = Page(program("export", write_session(tmp_path, prompt(), reply({"type": "text", "text": said}))).stdout)
    lines = markdown_lines(said, 80, dark=True)
    for shown in (page.text.rpartition("Transcript")[2], said if lines is None else " ".join(map(str, lines))):
        assert [word for word in said.replace("`", "").split() if word not in shown] == []


def test_a_preview_that_was_cut_says_so(tmp_path, program):
    session = write_session(tmp_path, prompt(), calling(given={"description": "d" * 120, "command": "c" * 50}))
    assert re.search("Bash: c+…", Page(program("export", session).stdout).text)


def test_markdown_is_laid_out_without_links_or_lost_words(tmp_path, program):
    deep = f"{'> ' * 30}`deep`"
    said = "# Done\n\n3. see __init__.py and **this** [link](http://example.invalid)"
    rows = (reply({"type": "text", "text": text}, key=text) for text in (deep, said))
    html = program("export", write_session(tmp_path, prompt(), *rows)).stdout
    assert '<ol start="3"><li><p>see __init__.py and <strong>this</strong> [link](http://example.invalid)' in html
    assert deep in Page(html).text.partition("Transcript")[2].rpartition("Prompt")[2]


def test_text_from_a_log_adds_no_tag_and_no_control_character(planted, program):
    html = program("export", *planted(HOSTILE)).stdout
    page = Page(html)
    assert safe(html) == html
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert not [name for name, _ in page.attributes if name.startswith("on") or name in ("src", "style")]
    assert all(link.startswith("#") for link in page.values("href"))
    assert "<script>document.title='ran'</script>" in page.text
    assert "{{ 7 * 7 }}" in page.text
    assert any(each.startswith("default-src 'none';") for each in page.values("content"))


def test_an_ascii_locale_loses_no_character(workspace, program):
    workspace.agent("割り勘", answer())
    printed = program.process("export", workspace, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "割り勘 ✓ finished" in Page(printed).text


@pytest.mark.skipif(not BROWSER, reason="Chromium is not installed")
def test_a_browser_runs_nothing_and_refuses_nothing(planted, program, tmp_path):
    target = tmp_path / "run.html"
    assert program("export", *planted(HOSTILE), "-o", target).returncode == 0
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += f" disable-sync enable-logging=stderr dump-dom{' no-sandbox' if os.geteuid() == 0 else ''}"
    command = (BROWSER, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}/b", target.as_uri())
    done = subprocess.run(
        command,
        env={"HOME": str(program.home), "PATH": os.defpath},
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    if "No usable sandbox" in done.stderr:
        pytest.skip("Chromium's sandbox cannot start here")
    assert "5 conversations</title>" in done.stdout
    assert not {"script", "img"} & set(Page(done.stdout).tags)
    # The browser reports on its console whatever the policy blocks, such as a style sheet with the wrong hash.
    assert "CONSOLE" not in done.stderr


@given(st.lists(st.integers(0, 100)), st.integers(0, 500))
def test_a_fair_limit_is_the_highest_that_fits(sizes, budget):
    limit = fair_limit(sizes, budget)
    assert sum(min(size, limit) for size in sizes) <= budget
    assert limit >= max(sizes, default=0) or sum(min(size, limit + 1) for size in sizes) > budget


def test_conversations_that_share_a_file_each_get_their_own_words(program):
    capture = recordings.ROOT / "claude-stream/2.1.358/subagent.jsonl"
    reports = program.json("show", capture, "--transcript")["conversations"]
    articles = program("export", capture).stdout.split("<article")[1:]
    assert len(articles) > 1
    for report, article in zip(reports, articles, strict=True):
        assert article.count('class="entry ') == len(report["transcript"])
        assert report["last_words"]["text"] in Page(article).text.partition("last words")[2]
