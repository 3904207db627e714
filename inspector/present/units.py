"""Counts, sizes and times as people read them. Unknown is a dash, never zero."""

from datetime import UTC, datetime

from inspector.schema.codec import time_text

UNKNOWN = "–"


def count(number: int | None) -> str:
    if number is None:
        return UNKNOWN
    for floor, suffix in ((999_500_000, "G"), (999_500, "M"), (1000, "k")):
        if number >= floor:
            scaled = number / {"G": 1e9, "M": 1e6, "k": 1e3}[suffix]
            return f"{scaled:.1f}{suffix}" if scaled < 99.95 else f"{scaled:.0f}{suffix}"
    return str(number)


def size(octets: int) -> str:
    return f"{octets} B" if octets < 1000 else f"{count(octets)[:-1]} {count(octets)[-1]}B"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 0.05:
        return "<1s"  # Some formats record only whole seconds.
    if seconds < 9.95 and seconds != int(seconds):
        return f"{seconds:.1f}s"
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    if days:
        return f"{days}d{hour:02}h"
    if hours:
        return f"{hour}h{minute:02}m"
    return f"{minute}m{second:02}s" if minutes else f"{second}s"


def age(moment: float | None, now: float) -> str:
    if moment is None:
        return UNKNOWN
    for length, unit in ((365 * 86400, "y"), (86400, "d"), (3600, "h"), (60, "m")):
        if now - moment >= length:
            return f"{int((now - moment) // length)}{unit}"
    return "<1m"


def time_of_day(moment: float | None) -> str:
    return UNKNOWN if moment is None else f"{datetime.fromtimestamp(moment, UTC).astimezone():%H:%M:%S}"


def short_time(moment: float | None, now: float) -> str:
    """Write a local time briefly: with its date unless that is today's, and as only a date if it is of another year."""
    if moment is None:
        return UNKNOWN
    local, today = (datetime.fromtimestamp(each, UTC).astimezone() for each in (moment, now))
    if local.date() == today.date():
        return f"{local:%H:%M}"
    return f"{local:%m-%d %H:%M}" if local.year == today.year else f"{local:%Y-%m-%d}"


def utc(moment: float | None) -> str | None:
    return None if moment is None else time_text(datetime.fromtimestamp(moment, UTC))


def clock_time(moment: float, now: float) -> str:
    """Write a local time of day, with its date unless that is today's."""
    local, today = (datetime.fromtimestamp(each, UTC).astimezone() for each in (moment, now))
    return f"at {local:%H:%M}" if local.date() == today.date() else f"on {local:%Y-%m-%d at %H:%M}"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def reward(value: float | None) -> str:
    return UNKNOWN if value is None else f"{round(value, 2):g}"
