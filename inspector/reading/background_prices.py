"""List prices for the screen. They are looked up by a short-lived process, since genai-prices takes 25 MB for good."""

import json
import sys
import threading
from collections.abc import Callable, Sequence

import msgspec

from inspector.model.cost import PricePeriod, Rates
from inspector.pricing.price_list import LISTED, PriceList

# `-P` keeps the working folder, which may be anybody's, off the module path.
_LOOK_UP = (sys.executable, "-P", "-m", "inspector.pricing.listed_prices")


class BackgroundPrices:
    """Has no price for a model until it has been looked up, so that the screen never waits for that.

    `on_ready` is then called on another thread, and must see to it that `is_loading` is cleared.
    """

    def __init__(self, price_list: PriceList, on_ready: Callable[[], object]) -> None:
        self.is_loading = False
        self._price_list, self._on_ready = price_list, on_ready
        self._wanted: set[str] = set()

    def __call__(self, model: str, at: float | None) -> Sequence[Rates]:
        if self._price_list.knows(model):
            return self._price_list(model, at)
        self._wanted.add(model)
        if not self.is_loading:
            self.is_loading = True
            threading.Thread(target=self._load, name="prices", daemon=True).start()
        return ()

    def _load(self) -> None:
        try:
            self._ask_process()
        except (OSError, ValueError):  # It could not be started, or it died.
            for model in list(self._wanted):
                self._price_list(model, None)
        self._on_ready()

    def _ask_process(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        with Popen(_LOOK_UP, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True) as process:
            assert process.stdin and process.stdout
            while unknown := self._wanted - LISTED.keys():
                for model in unknown:
                    print(json.dumps(model), file=process.stdin, flush=True)
                    LISTED[model] = msgspec.json.decode(process.stdout.readline(), type=tuple[PricePeriod, ...])
