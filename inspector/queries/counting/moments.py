"""Reads the words for a time that `--since` and `--until` take."""

import math
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta

from inspector.model.problem import InspectError

SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_EXAMPLES = "2h, 3d, yesterday, 18:00, monday, week, month, 2026-12 or 2026-12-24"


def parse_moment(text: str, *, at_end: bool = False) -> Callable[[float], float]:
    """Return a function from the present to the moment that is meant. A day, week or month may mean its end."""
    word = text.lower()
    try:
        if (age := re.fullmatch(r"([0-9.]+)([smhdw])", text)) and math.isfinite(float(age[1])):
            seconds = float(age[1]) * SECONDS_IN[age[2]]
            return lambda now: now - seconds
        if re.fullmatch(r"[0-9]{1,2}:[0-9:]+", text):
            return _latest(time.fromisoformat(text if text[2] == ":" else f"0{text}"))
        if _named_days(word, date(2000, 1, 1)):
            return lambda now: midnight_of(_named_days(word, _day_of(now))[at_end])
        if re.fullmatch(r"[0-9]{4}-[0-9]{2}", text):
            moment = midnight_of(days_of("month", date.fromisoformat(f"{text}-01"))[at_end])
        else:
            moment = (datetime.fromisoformat(text) + timedelta(at_end and len(text) <= 10)).timestamp()
    except (ValueError, OverflowError):
        raise InspectError(f"'{text}' is not an age, a date or a time. Try {_EXAMPLES}") from None
    return lambda now: moment


def days_of(unit: str, day: date) -> tuple[date, date]:
    """Return the first day of the day, week or month that has this one, and the first of the next."""
    if unit == "month":
        return day.replace(day=1), (day.replace(day=1) + timedelta(32)).replace(day=1)
    first = day - timedelta(day.weekday() if unit == "week" else 0)
    return first, first + timedelta(7 if unit == "week" else 1)


def midnight_of(day: date) -> float:
    return datetime.combine(day, time()).timestamp()


def _named_days(word: str, today: date) -> tuple[date, ...]:
    """A weekday is the latest such day, which may be today."""
    if word in ("week", "month"):
        return days_of(word, today)
    days_ago = {name: (today.weekday() - at) % 7 for at, day in enumerate(_WEEKDAYS) for name in (day, day[:3])}
    days_ago |= {"today": 0, "yesterday": 1}
    return days_of("day", today - timedelta(days_ago[word])) if word in days_ago else ()


def _latest(of_day: time) -> Callable[[float], float]:
    def moment(now: float) -> float:
        today, yesterday = (datetime.combine(_day_of(now) - timedelta(back), of_day).timestamp() for back in (0, 1))
        return today if today <= now else yesterday

    return moment


def _day_of(now: float) -> date:
    return datetime.fromtimestamp(now, UTC).astimezone().date()
