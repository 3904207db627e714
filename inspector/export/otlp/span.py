"""The spans of a trace, in a form that needs no OpenTelemetry package."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from inspector.model.frozen import Frozen

Value = str | bool | int | float | tuple[str, ...]


class TraceSpan(Frozen, frozen=True):
    """Its ids are hexadecimal, its times are nanoseconds since 1970, and its strings are safe to hand on."""

    trace_id: str
    span_id: str
    parent_id: str | None
    name: str
    is_client: bool
    start: int
    end: int
    attributes: Mapping[str, Value]
    error: str | None
    """The message of its status, if it failed."""


class ServiceSpans(NamedTuple):
    """The spans of one harness, with the attributes of their resource."""

    resource: Mapping[str, Value]
    spans: Sequence[TraceSpan]
