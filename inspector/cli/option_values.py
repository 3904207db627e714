"""Parses the values of options."""

import argparse
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from inspector.model.problem import InspectError
from inspector.queries.counting.moments import SECONDS_IN, parse_moment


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
    return float(match[1]) * SECONDS_IN[match[2]]


def moment_of(text: str, *, at_end: bool = False) -> Callable[[float], float]:
    try:
        return parse_moment(text, at_end=at_end)
    except InspectError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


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
