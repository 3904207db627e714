"""Each kind of link on the page, followed in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.claude import SESSION, calling, prompt, result, row, write_session

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not installed")
# Where the link is, what it says, and what its target has.
LINKS = [
    ("#c1 .verdict", "step 122", "#c1-s122"),
    ("#c1-s122", "verdict", "#c1"),
    ("#c1-e0", "step 2", "#c1-s2"),
    ("#c1-s2", "error", "#c1-e0"),
    ("#c1-s2", "transcript", "#c1-t2"),
    ("#c1-t2", "step 2", "#c1-s2"),
    ("#c1-s2", "timeline", "#c1-b2"),
    ("#c1-timeline", "002", "#c1-s2"),
    ("#c1 .whole", "step 2", "#c1-s2"),
    ("#d0", "step 1", "#c2-s1"),
    ("#c2-s1", "diff", "#d0"),
    ("#c1-s1", "Patch it", "#c2"),
    ("#c1-transcript", "Patch it", "#c2"),
    ("#c2 header", "step 1", "#c1-s1"),
]
IS_IN_VIEW = """(target) => {
    const box = target.getBoundingClientRect(), top = document.elementFromPoint(box.x + 9, box.y + 9);
    return target.checkVisibility() && box.top >= 0 && box.top < innerHeight - 9 && target.contains(top);
}"""
REVEAL = "(link) => { for (let at = link; (at = at.parentElement.closest('details')); ) at.open = true; }"


@pytest.fixture
def address(tmp_path, program):
    """A killed run that is long enough to be folded, whose child made the edit and was killed too."""
    own = {"isSidechain": True, "agentId": "c"}
    write = calling("Write", {"file_path": "/work/f", "content": "1\n"}, at=3, **own)
    write_session(
        tmp_path, prompt("Patch it", at=2, **own), write, result(at=4, **own), name=f"{SESSION}/subagents/agent-c"
    )
    rows = [
        prompt(),
        calling("Agent", at=1),
        result(at=5),
        row("system", 6, subtype="api_error", error={"status": 529}),
    ]
    for at in range(2, 122):
        rows += (
            calling(given={"command": f"make {at}"}, call=f"t{at}", key=f"m{at}", at=9 * at),
            result(call=f"t{at}", at=9 * at + 1),
        )
    program("export", write_session(tmp_path, *rows), "-o", tmp_path / "run.html")
    return (tmp_path / "run.html").as_uri()


@pytest.mark.parametrize("width", [1200, 390])
def test_each_kind_of_link_brings_its_target_into_view(address, program, width):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER, env={"HOME": str(program.home), "PATH": os.defpath})
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.goto(address)
        assert page.locator("#c2-steps").get_attribute("open") is not None
        assert "1 file changed" in page.locator("#c1-changes").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") == width
        for place, words, target in LINKS:
            page.evaluate(
                "document.querySelectorAll('.earlier, .earlier details').forEach((each) => each.open = false)"
            )
            link = page.locator(f"{place} a", has_text=words).first
            link.evaluate(REVEAL)
            assert width > 390 or "whole" in place or link.bounding_box()["height"] >= 24, (place, words)
            link.dispatch_event("click") if "whole" in place else link.click()
            assert page.locator(target).evaluate(IS_IN_VIEW), (place, words)
            assert page.url.endswith(target)
