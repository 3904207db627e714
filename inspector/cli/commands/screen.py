"""Starts the screen. This is the only way from the commands to Textual."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Callable

from inspector.acting.hook import Hook
from inspector.cli.output import Output
from inspector.live.reader import LiveReader
from inspector.live.snapshot import Reader, Selection
from inspector.model.vocabulary import EXIT_BUG
from inspector.queries.history import History
from inspector.queries.naming import find_step, only_top
from inspector.schema.row import Row


def run(history: History, options: Namespace, out: Output) -> int:
    selection = Selection()
    if options.step is not None:
        (opened,) = history.open([only_top(history.read(), "--step")])
        selection = Selection(opened.key, find_step(opened.row.label, opened.steps, options.step).seq)
    out.end_progress()
    reader = LiveReader(history, selection, options.price_list, poll=options.poll, redact=not options.no_redact)
    reader.prime()
    where = " ".join(options.paths) or "all runs on this machine"
    return show(reader, "demo" if options.demo else f"runs of {where}" if history.filter.homes else where, options, out)


def show(
    reader: Reader,
    where: str,
    options: Namespace,
    out: Output,
    open_elsewhere: Callable[[Row], str | None] | None = None,
) -> int:
    if options.color == "never":
        os.environ["NO_COLOR"] = "1"
    elif options.color == "always" or not os.environ.get("NO_COLOR"):
        os.environ.pop("NO_COLOR", None)
    from inspector.tui.app import InspectorApp  # Textual reads NO_COLOR as it is imported.

    gc.freeze()  # Collection is off until here, as collecting during the imports costs a tenth of the start-up.
    gc.enable()
    gc.set_threshold(20_000)  # At the usual 700, collecting slows the loading of thousands of rows.
    # Beside a busy reading thread, the default of 5 ms makes keys three times as slow.
    sys.setswitchinterval(0.0005)
    is_light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    hook = Hook(options.exec, out.warn, redact=not options.no_redact) if options.exec else None
    app = InspectorApp(
        reader,
        where,
        open_elsewhere,
        hook=hook,
        notifies=options.notify,
        light=options.theme == "light" if options.theme else is_light,
    )
    try:
        app.run()
    finally:
        reader.stop()
        if hook:
            hook.report = out.warn
            hook.close()
    return EXIT_BUG if app.return_code == 1 else app.return_code or 0
