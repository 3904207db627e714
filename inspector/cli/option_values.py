"""Parses the values of options."""

import argparse
import math
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, time, timedelta
from typing import Any

_DAYS = ("today", "yesterday")
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


class Once(argparse.Action):
    """Takes one value. A second that differs is refused, since one of the two would have to be dropped."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, value: Any, flag: Any = None
    ) -> None:
        given = vars(options).setdefault("given_once", {})
        if given.setdefault(self.dest, value) != value:
            parser.error(f"{flag} takes one value, and was given two")
        setattr(options, self.dest, value)


class SomeOf:
    """Parses an option's value that is some of the known words, with commas between."""

    def __init__(self, known: Iterable[str]) -> None:
        self.known = tuple(known)

    def __call__(self, text: str) -> list[str]:
        names = text.split(",")
        if unknown := [name for name in names if name not in self.known]:
            raise argparse.ArgumentTypeError(f"'{unknown[0]}' is not one of {', '.join(self.known)}")
        return names


def seconds_of(text: str) -> float:
    match = re.fullmatch(r"([0-9]*\.?[0-9]+)([smhdw]?)", text)
    if not match or not math.isfinite(float(match[1])):
        raise argparse.ArgumentTypeError(f"'{text}' is not a length of time. Try 90, 30s, 10m or 2h")
    return float(match[1]) * _UNITS[match[2]]


def moment_of(text: str, *, end_of_day: bool = False) -> Callable[[float], float]:
    """Parse an age, a local date or a time of day into a function from the present to the moment that it means."""
    if re.fullmatch(r"[0-9.]+[smhdw]", text):
        age = seconds_of(text)
        return lambda now: now - age
    extra_days = 1 if end_of_day else 0
    try:
        if text.lower() in _DAYS:
            return lambda now: _on_day(now, extra_days - _DAYS.index(text.lower()), time())
        if re.fullmatch(r"[0-9]{1,2}:[0-9:]+", text):
            of_day = time.fromisoformat(text if text[2] == ":" else f"0{text}")
            return lambda now: _on_day(now, 0 if _on_day(now, 0, of_day) <= now else -1, of_day)
        moment = (datetime.fromisoformat(text) + timedelta(extra_days if len(text) <= 10 else 0)).timestamp()
    except (ValueError, OverflowError):
        examples = "2h, 3d, yesterday, 18:00 or 2026-12-24"
        raise argparse.ArgumentTypeError(f"'{text}' is not an age, a date or a time. Try {examples}") from None
    return lambda now: moment


def _on_day(now: float, days_ahead: int, of_day: time) -> float:
    today = datetime.fromtimestamp(now, UTC).astimezone().date()
    return datetime.combine(today + timedelta(days_ahead), of_day).timestamp()


def some_of(known: Iterable[str]) -> dict[str, Any]:
    """Return the settings of an option that takes some of these words, with commas between or given again."""
    return {"type": SomeOf(known), "action": "extend"}


def usd_of(text: str) -> float:
    if not re.fullmatch(r"\$?(?:[0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of dollars. Try 2.50")
    return float(text.removeprefix("$"))


def count_of(text: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,8}", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)
