"""Sends spans through OpenTelemetry's own exporter. This module needs the `otlp` extra.

The exporter says only whether a batch went. It counts a redirect and a partial rejection as success, so the answers
are read here, from the session that it sends through.
"""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from http.client import BadStatusLine
from typing import Any

import requests
from google.protobuf import json_format
from google.protobuf.message import DecodeError
from google.rpc.status_pb2 import Status as RpcStatus
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode
from opentelemetry.util.re import parse_env_headers

from inspector.export.otlp.span import ServiceSpans, TraceSpan
from inspector.model.problem import InspectError
from inspector.present.text import one_line
from inspector.version import __version__

_SCOPE = InstrumentationScope("yog-inspect", __version__)
_BATCH_SPANS = 512
_NO_LIMIT = 86_400.0
_BATCH_CHARACTERS = 1_000_000  # As UTF-8 this stays near the 4 MB at which many receivers refuse a request.
_HINTS = {
    **dict.fromkeys((401, 403), " Give credentials in OTEL_EXPORTER_OTLP_HEADERS."),
    404: " Check the path. Most receivers take spans at /v1/traces.",
}


class _RememberingSession(requests.Session):
    """Remembers the last answer, or why there was none."""

    outcome: requests.Response | Exception | None = None

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        try:
            self.outcome = answer = super().request(*arguments, **options)
        except Exception as error:
            self.outcome = error
            raise
        return answer


def send(services: Sequence[ServiceSpans], url: str, shown_url: str, warn: Callable[[str], None]) -> None:
    """Send every span, or raise at the first batch that is not wholly accepted."""
    logging.getLogger(OTLPSpanExporter.__module__).disabled = True  # Our own error says more than its log.
    _check_headers()
    session = _RememberingSession()
    try:
        exporter = OTLPSpanExporter(endpoint=url, session=session, timeout=_timeout())
    except (RuntimeError, ValueError) as error:
        raise InspectError(f"the OTEL_EXPORTER_OTLP_ variables cannot be used: {error}") from None
    sent, total = 0, sum(len(each.spans) for each in services)
    with session:
        for batch in _batches(services):
            session.outcome = None
            went = exporter.export(batch) is SpanExportResult.SUCCESS
            problem = _problem(session.outcome, warn)
            if problem or not went:
                before = f" {sent:,} of {total:,} spans were accepted before that." if sent else ""
                raise InspectError(f"{shown_url}: {problem or 'the exporter could not send the spans.'}{before}")
            sent += len(batch)


def _variable(name: str) -> tuple[str, str]:
    names = (f"OTEL_EXPORTER_OTLP_TRACES_{name}", f"OTEL_EXPORTER_OTLP_{name}")
    return next(((each, os.environ[each]) for each in names if os.environ.get(each)), ("", ""))


def _check_headers() -> None:
    """The exporter would log a malformed header, credential and all, and then send without it."""
    logging.getLogger(parse_env_headers.__module__).disabled = True
    name, headers = _variable("HEADERS")
    for number, header in enumerate(headers.split(","), 1):
        if header.strip() and not parse_env_headers(header, liberal=True):
            raise InspectError(f"{name}: its entry {number} is not NAME=VALUE, so nothing was sent.")


def _timeout() -> float | None:
    """The specification counts in milliseconds, where Python's exporter reads seconds."""
    name, value = _variable("TIMEOUT")
    if name and not (value.strip().isdecimal() and len(value) < 10):
        raise InspectError(f"{name}: it must be a whole number of milliseconds.")
    return (int(value) / 1000 or _NO_LIMIT) if name else None


def _batches(services: Sequence[ServiceSpans]) -> Iterator[list[ReadableSpan]]:
    from_environment = OTELResourceDetector().detect()
    batch: list[ReadableSpan] = []
    characters = 0
    for service in services:
        resource = Resource(service.resource).merge(from_environment)
        for span in service.spans:
            batch.append(_readable(span, resource))
            characters += sum(len(value) for value in span.attributes.values() if isinstance(value, str))
            if len(batch) >= _BATCH_SPANS or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    if batch:
        yield batch


def _readable(span: TraceSpan, resource: Resource) -> ReadableSpan:
    def context(span_id: str) -> SpanContext:
        return SpanContext(int(span.trace_id, 16), int(span_id, 16), is_remote=False)

    return ReadableSpan(
        span.name,
        context(span.span_id),
        context(span.parent_id) if span.parent_id else None,
        resource,
        span.attributes,
        kind=SpanKind.CLIENT if span.is_client else SpanKind.INTERNAL,
        status=Status() if span.error is None else Status(StatusCode.ERROR, span.error),
        start_time=span.start,
        end_time=span.end,
        instrumentation_scope=_SCOPE,
    )


def _problem(outcome: requests.Response | Exception | None, warn: Callable[[str], None]) -> str | None:
    if outcome is None:
        return None
    if isinstance(outcome, Exception):
        return f"sending failed: {_root_cause(outcome).rstrip('.')}. Check the address and any OTEL_ variables."
    status = f"{outcome.status_code} {one_line(outcome.reason or '', 60)}".strip()
    if outcome.is_redirect:
        target = outcome.headers["location"].partition("?")[0]
        return f"it answered {status}, and the spans were not sent on to {one_line(target)}. Give that address."
    if outcome.status_code >= 300:
        said = _refusal(outcome)
        hint = _HINTS.get(outcome.status_code, "")
        return f"it refused the spans with {status}{f': {said}' if said else ''}.{hint}"
    answer = ExportTraceServiceResponse()
    try:
        if outcome.content.startswith(b"{"):
            json_format.Parse(outcome.text, answer, ignore_unknown_fields=True)
        elif outcome.content and "html" in outcome.headers.get("content-type", ""):
            return f"it answered {status} with a web page, so it is no OTLP receiver. Check the port and the path."
        else:
            answer.ParseFromString(outcome.content)
    except (DecodeError, json_format.ParseError):
        return None  # Some receivers answer a success with plain words.
    if rejected := answer.partial_success.rejected_spans:
        why = one_line(answer.partial_success.error_message) or "no reason given"
        return f"it rejected {rejected:,} of the spans in a batch: {why.rstrip('.')}."
    if advice := one_line(answer.partial_success.error_message):
        warn(f"the receiver accepted the spans, and said: {advice}")
    return None


def _refusal(answer: requests.Response) -> str:
    kind, said = answer.headers.get("content-type", ""), answer.text
    if "protobuf" in kind:
        try:
            said = RpcStatus.FromString(answer.content).message
        except DecodeError:
            said = ""
    return "" if "html" in kind else one_line(said, 200).rstrip(".")


def _root_cause(error: BaseException) -> str:
    """Return the innermost error's words. The outer ones repeat the address, which may hold a credential."""
    if isinstance(error, requests.exceptions.InvalidHeader):
        return "a header in OTEL_EXPORTER_OTLP_HEADERS is not valid"
    while inner := error.__cause__ or error.__context__:
        error = inner
    if type(error) is BadStatusLine:
        return "it does not speak HTTP/1, so this may be the port for gRPC"
    return one_line(getattr(error, "strerror", None) or str(error) or type(error).__name__, 200)
