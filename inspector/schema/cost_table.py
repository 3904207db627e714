"""The cost of each day, week or month, divided among projects or models."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from inspector.model.cost import Cost


class Division(NamedTuple):
    unit: str = "day"
    by: str = "project"


class PeriodCost(NamedTuple):
    first_day: date
    cost: Cost
    usd_by_name: Mapping[str, float]
    keys: frozenset[str]
    """Of the conversations that made a call in it."""


class CostTable(NamedTuple):
    division: Division
    names: Sequence[str] = ()
    """Of the projects or models, the dearest first."""
    periods: Sequence[PeriodCost] = ()
    """The newest first."""
