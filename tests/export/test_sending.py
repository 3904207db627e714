import socket
import sys

import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from inspector.export.otlp import sending
from tests.support.export import attributes_of, spans_in
from tests.support.litany import answer, failure

PARTLY = ExportTraceServiceResponse(partial_success={"rejected_spans": 2, "error_message": "too old"})
JSON = {"content-type": "application/json"}


@pytest.fixture
def send(workspace, program):
    workspace.agent("Fix").ran().step(failure(529) + answer())

    def send(url, **env):
        return program("export", workspace, "--format", "otlp", "--content", "--endpoint", url, env=env)

    return send


def test_what_is_sent_is_what_is_written(send, receiver, workspace, spans):
    done = send(receiver.url)
    assert (done.returncode, done.stdout) == (0, "")
    assert f"1 trace with 6 spans to {receiver.url}/v1/traces" in done.stderr
    sent = spans_in(*receiver.requests)
    for span in sent:
        span.ClearField("flags")
        if not span.status.code:
            span.ClearField("status")
    assert sent == spans(workspace, "--content")


def test_the_usual_variables_are_heeded(send, receiver):
    variables = {"OTEL_EXPORTER_OTLP_HEADERS": "x-team=agents", "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"}
    send(f"{receiver.url}/own", **variables, OTEL_SERVICE_NAME="nightly", OTEL_RESOURCE_ATTRIBUTES="job=7")
    ((path, headers),) = receiver.heads
    assert (path, headers["x-team"], headers["content-encoding"]) == ("/own", "agents", "gzip")
    resource = attributes_of(receiver.requests[0].resource_spans[0].resource)
    assert (resource["service.name"], resource["job"]) == ("nightly", "7")


@pytest.mark.parametrize(
    ("answered", "said"),
    [
        ((401, {}, Status(message="bad key").SerializeToString()), "401 Unauthorized: bad key. Give credentials"),
        ((503, {"retry-after": "600", "content-type": "text/plain"}, b"busy"), "503 Service Unavailable: busy."),
        ((200, {}, PARTLY.SerializeToString()), "rejected 2 of the spans in a batch: too old."),
        ((200, JSON, b'{"partialSuccess": {"rejectedSpans": "3"}}'), "rejected 3 of the spans"),
        ((404, {}, b""), "Most receivers take spans at /v1/traces."),
        ((302, {"location": "/login"}, b""), "not sent on to /login"),
        ((302, {"location": "http://["}, b""), "/v1/traces: "),
        ((200, {"content-type": "text/html"}, b"<html>"), "it is no OTLP receiver"),
    ],
)
def test_anything_but_acceptance_is_an_error(send, receiver, answered, said):
    receiver.answers.append(answered)
    done = send(receiver.url)
    assert done.returncode == 2
    assert said in done.stderr
    assert done.stderr.count("\n") == 1


def test_a_refusal_of_a_later_batch_says_how_much_went(send, receiver, monkeypatch):
    monkeypatch.setattr("inspector.export.otlp.sending._BATCH_SPANS", 2)
    receiver.answers += [(200, {}, b""), (413, {}, b"")]
    assert "2 of 6 spans were accepted before that" in send(receiver.url).stderr
    assert len(receiver.requests) == 2


def test_a_dead_endpoint_is_an_error_that_shows_no_password(send):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        done = send(f"http://me:hidden@{address}/?key=hidden", OTEL_EXPORTER_OTLP_TIMEOUT="500")
    assert done.returncode == 2
    assert f"http://{address}/v1/traces: sending failed: Connection refused" in done.stderr
    assert "hidden" not in done.stderr


def test_without_the_extra_it_says_what_to_install(send, receiver, monkeypatch):
    monkeypatch.delitem(sys.modules, "inspector.export.otlp.sending", raising=False)
    monkeypatch.setitem(sys.modules, "opentelemetry.exporter.otlp.proto.http.trace_exporter", None)
    done = send(receiver.url)
    assert done.returncode == 2
    assert "Install the `otlp` extra" in done.stderr


def test_a_malformed_header_is_refused_and_not_quoted(program, workspace, receiver):
    workspace.agent("Fix", answer())
    value, words = "Hunt" + "er2Zq9x", ("export", workspace, "--format", "otlp", "--endpoint", receiver.url)
    done = program.process(*words, env={"OTEL_EXPORTER_OTLP_HEADERS": f"a=b,Authorization: Bearer {value}"})
    assert (done.returncode, "entry 2" in done.stderr, value in done.stderr, receiver.requests) == (2, True, False, [])


@pytest.mark.parametrize(("value", "seconds"), [("2500", 2.5), ("", None)])
def test_the_timeout_is_in_milliseconds(send, receiver, monkeypatch, value, seconds):
    given = []
    monkeypatch.setattr(sending, "OTLPSpanExporter", lambda **own: given.append(own) or OTLPSpanExporter(**own))
    assert send(receiver.url, OTEL_EXPORTER_OTLP_TIMEOUT=value).returncode == 0
    assert given[0]["timeout"] == seconds


def test_what_a_receiver_says_of_spans_that_it_took_is_shown(send, receiver):
    receiver.answers.append((200, JSON, b'{"partialSuccess": {"errorMessage": "names were cut"}}'))
    done = send(receiver.url)
    assert (done.returncode, "names were cut" in done.stderr) == (0, True)
