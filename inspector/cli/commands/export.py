"""The `export` command: a page, traces or a trajectory, made to be handed on."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from urllib.parse import urlsplit

from inspector.cli.output import Output
from inspector.cli.output_file import write_whole
from inspector.export.atif import trajectory_of
from inspector.export.otlp.span import ServiceSpans
from inspector.export.redaction.secrets import Redactor, replaced_in_words
from inspector.model.problem import InspectError
from inspector.present import units
from inspector.queries.history import History
from inspector.reading.inspection import Inspection
from inspector.system.json_values import Json


def run(history: History, options: Namespace, out: Output) -> int:
    is_traces = options.format == "otlp"
    path = None if options.output == "-" else options.output
    prints_export = options.output == "-" or (path is None and options.endpoint is None)
    _refuse_senseless(options, is_traces, prints_export)
    send, address = (None, None) if options.endpoint is None else _sender(options.endpoint, out)
    redactor = Redactor(enabled=not options.no_redact)
    receipt: Json = {
        "format": options.format or "html",
        "output": path,
        "endpoint": address,
    }
    deliver = partial(_deliver, path=path, inspection=history.inspection, out=out)
    if is_traces:  # Jinja takes 30 ms to import, and OpenTelemetry's exporter 0.2 s.
        from inspector.export.otlp.otlp_json import encode_request
        from inspector.export.otlp.traces import build_traces

        tree = history.open()
        services = redactor.throughout(partial(build_traces, history, tree, redactor, with_content=options.content))
        spans = [span for each in services for span in each.spans]
        receipt |= {"traces": len({span.trace_id for span in spans}), "spans": len(spans)}
        if path or prints_export:
            deliver(encode_request(services))
        if send:
            send(services)
    elif options.format == "atif":
        trajectory = trajectory_of(history)
        deliver(json.dumps(redactor.throughout(partial(redactor.json, trajectory)), indent=2) + "\n")
    else:
        from inspector.export.html.page import render_page

        deliver(redactor.throughout(partial(render_page, history, redactor)))
    receipt["conversations"] = len(history.read())
    receipt["secrets_replaced"] = redactor.count if redactor.enabled else None
    if options.json and not prints_export:
        out.document(receipt)
    elif redactor.count or not prints_export:
        out.warn(_in_words(receipt))
    return 0


def _refuse_senseless(options: Namespace, is_traces: bool, prints_export: bool) -> None:
    if options.output == "":
        raise InspectError("-o needs the name of a file. Leave it out to write to standard output.")
    if is_traces:
        return
    if options.endpoint is not None:
        raise InspectError("--endpoint sends traces, so it goes with --format otlp.")
    if options.content:
        raise InspectError(
            "--content goes with --format otlp. The other formats always have the prompts and the outputs."
        )
    if options.json and prints_export and options.format != "atif":
        raise InspectError("--json and the page cannot both go to standard output. Add -o FILE, or use `show --json`.")


def _sender(endpoint: str, out: Output) -> tuple[Callable[[Sequence[ServiceSpans]], None], str]:
    """Return what sends spans to the endpoint, and its address without any password or query."""
    try:
        url = urlsplit(endpoint)
        is_valid = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InspectError("--endpoint needs the address of an OTLP/HTTP receiver, such as http://localhost:4318")
    try:
        from inspector.export.otlp.sending import send
    except ImportError as error:
        way_out = "Install the `otlp` extra: run pip install '.[otlp]' in the project's folder."
        raise InspectError(f"--endpoint needs OpenTelemetry's exporter ({error}). {way_out}") from None
    if url.path in ("", "/"):
        url = url._replace(path="/v1/traces")
    shown = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
    return partial(send, url=url.geturl(), shown_url=shown, warn=lambda said: out.warn_once((said,))), shown


def _deliver(text: str, path: str | None, inspection: Inspection, out: Output) -> None:
    if path:
        for real, alias in out.aliases.items():
            text = text.replace(real, alias)
        write_whole(path, text.encode(), inspection)
    elif sys.stdout.encoding.lower() in ("utf-8", "utf8"):
        out.write(text)
    else:  # The page says that it is UTF-8, and ASCII is that too. The traces are ASCII already.
        out.write(text.encode("ascii", "xmlcharrefreplace").decode())


def _in_words(receipt: Json) -> str:
    kind = "trajectory" if receipt["format"] == "atif" else "page"
    what = f"a {kind} of {units.plural(receipt['conversations'], 'conversation')}"
    if "spans" in receipt:
        what = f"{units.plural(receipt['traces'], 'trace')} with {units.plural(receipt['spans'], 'span')}"
    where = " and ".join(filter(None, (receipt["output"], receipt["endpoint"]))) or "standard output"
    count = receipt["secrets_replaced"]
    if count is None:
        return f"exported {what} to {where}. Secrets were not replaced."
    return f"exported {what} to {where}. {replaced_in_words(count)}."
