"""Starts the screen. This is the only way from the commands to Textual."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Callable

from inspector.cli.output import Output
from inspector.kit.feed import Depth
from inspector.live.reader import LiveReader
from inspector.live.snapshot import Reader, Selection
from inspector.reading.inspection import Inspection
from inspector.reading.once import read_once
from inspector.rules.choice import find_step, only_top


def run(inspection: Inspection, options: Namespace, out: Output) -> int:
    selection = Selection()
    if options.step is not None:
        conversation = only_top(read_once(inspection, Depth.WHOLE), "--step")
        selection = Selection(conversation.key, find_step(conversation, options.step).seq)
    reader = LiveReader(inspection, selection, options.price_list, poll=options.poll, redact=not options.no_redact)
    reader.prime()
    return show(reader, "demo" if options.demo else " ".join(options.paths) or "all runs here", options)


def show(
    reader: Reader, where: str, options: Namespace, open_elsewhere: Callable[[str], str | None] | None = None
) -> int:
    if options.color == "never":
        os.environ["NO_COLOR"] = "1"
    elif options.color == "always" or not os.environ.get("NO_COLOR"):
        os.environ.pop("NO_COLOR", None)
    from inspector.tui.app import InspectorApp, Notifier

    gc.freeze()  # Collection is off until here, as collecting during the imports costs a tenth of the start-up.
    gc.enable()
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
    return app.return_code or 0
