"""Starts the screen. This is the only way from the commands to Textual."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Callable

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
    return show(reader, "demo" if options.demo else " ".join(options.paths) or "all runs here", options)


def show(
    reader: Reader, where: str, options: Namespace, open_elsewhere: Callable[[Row], str | None] | None = None
) -> int:
    if options.color == "never":
        os.environ["NO_COLOR"] = "1"
    elif options.color == "always" or not os.environ.get("NO_COLOR"):
        os.environ.pop("NO_COLOR", None)
    from inspector.tui.app import InspectorApp, Notifier  # Textual reads NO_COLOR as it is imported.

    gc.freeze()  # Collection is off until here, as collecting during the imports costs a tenth of the start-up.
    gc.enable()
    gc.set_threshold(20_000)  # At the usual 700, collecting slows the loading of thousands of rows.
    # Beside a busy reading thread, the default of 5 ms makes keys three times as slow.
    sys.setswitchinterval(0.0005)
    is_light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    takes_777 = "VTE_VERSION" in os.environ or os.environ.get("TERM", "").startswith(("rxvt", "foot"))
    app = InspectorApp(
        reader,
        where,
        Notifier(777 if takes_777 else 9, "TMUX" in os.environ) if options.notify else None,
        open_elsewhere,
        light=options.theme == "light" if options.theme else is_light,
    )
    try:
        app.run()
    finally:
        reader.stop()
    return EXIT_BUG if app.return_code == 1 else app.return_code or 0
