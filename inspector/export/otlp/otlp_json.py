"""Writes spans as one OTLP/JSON request, on one line.

OTLP departs from protobuf's own JSON in two ways: ids are hexadecimal, and enums are numbers.
"""

import json
from collections.abc import Iterable, Mapping

from inspector.export.otlp.span import ServiceSpans, TraceSpan, Value
from inspector.system.json_values import Json
from inspector.version import __version__

_KIND_INTERNAL, _KIND_CLIENT = 1, 3
_STATUS_ERROR = 2


def encode_request(services: Iterable[ServiceSpans]) -> str:
    """Encode in ASCII. Each span is turned into JSON only as it is written, which saves memory."""
    resource_spans = [
        {
            "resource": {"attributes": _attributes(each.resource)},
            "scopeSpans": [{"scope": {"name": "yog-inspect", "version": __version__}, "spans": each.spans}],
        }
        for each in services
    ]
    return json.dumps({"resourceSpans": resource_spans}, separators=(",", ":"), default=_span) + "\n"


def _span(span: TraceSpan) -> Json:
    fields: Json = {
        "traceId": span.trace_id,
        "spanId": span.span_id,
        "name": span.name,
        "kind": _KIND_CLIENT if span.is_client else _KIND_INTERNAL,
        "startTimeUnixNano": str(span.start),
        "endTimeUnixNano": str(span.end),
        "attributes": _attributes(span.attributes),
    }
    if span.parent_id:
        fields["parentSpanId"] = span.parent_id
    if span.error is not None:
        fields["status"] = {"code": _STATUS_ERROR, "message": span.error}
    return fields


def _attributes(attributes: Mapping[str, Value]) -> list[Json]:
    return [{"key": key, "value": _value(value)} for key, value in attributes.items()]


def _value(value: Value) -> Json:
    match value:
        case str():
            return {"stringValue": value}
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
    return {"arrayValue": {"values": [_value(each) for each in value]}}
