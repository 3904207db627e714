"""The screen's list prices, which another process looks up."""

import sys
import threading

import pytest

from inspector.pricing import price_list as prices
from inspector.pricing.listed_prices import history_of
from inspector.pricing.price_list import PriceList
from inspector.reading import background_prices
from inspector.reading.background_prices import BackgroundPrices
from tests.support import recordings

MODEL = "claude-sonnet-4-5"


@pytest.fixture
def nothing_is_listed(monkeypatch):
    monkeypatch.setattr(prices, "LISTED", listed := {})
    monkeypatch.setattr(background_prices, "LISTED", listed)


@pytest.mark.parametrize(
    "look_up",
    [background_prices._LOOK_UP, ("/no/such/python",), (sys.executable, "-c", "")],
    ids=["it answers", "it cannot start", "it dies"],
)
def test_a_price_comes_later_whatever_becomes_of_the_process(nothing_is_listed, monkeypatch, look_up):
    monkeypatch.setattr(background_prices, "_LOOK_UP", look_up)
    ready = threading.Event()
    rates_of = BackgroundPrices(PriceList(), ready.set)
    assert (rates_of(MODEL, None), rates_of.is_loading) == ((), True)
    assert ready.wait(30)
    assert rates_of(MODEL, None) == history_of(MODEL)[-1].tiers != ()


def test_the_screen_shows_a_cost_without_loading_the_price_data_or_any_module_of_its_folder(program):
    (program.home / "inspector.py").write_text("open('ran', 'w')")
    with program.terminal(recordings.ROOT.with_name("cases") / "claude-session-edits", size=(140, 40)) as terminal:
        terminal.wait_for("~$")
        with open(f"/proc/{terminal.process.pid}/maps") as maps:
            assert {name for line in maps for name in ("orjson", "pydantic") if name in line} == {"orjson"}
    assert not (program.home / "ran").exists()
