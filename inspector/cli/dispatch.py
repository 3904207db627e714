"""Opens the paths of a command line, runs its command, and turns whatever goes wrong into an exit code."""

import gc
import os
import signal
import sys
from argparse import Namespace
from contextlib import ExitStack, suppress
from pkgutil import resolve_name

from inspector.cli.arguments import COMMANDS, SCREEN, parse
from inspector.cli.output import Output, mode_of
from inspector.discovery import opening
from inspector.discovery.plugins import plugin_warnings
from inspector.discovery.scanner import PathScanner
from inspector.live.waiting import GRACE
from inspector.model.problem import InspectError
from inspector.model.vocabulary import EXIT_USAGE
from inspector.pricing.price_list import PriceList
from inspector.reading.inspection import Inspection
from inspector.reading.once import choose
from inspector.system.clock import Clock
from inspector.system.probe import Probe
from inspector.system.spool import Spool


def run(argv: list[str], clock: Clock | None) -> int:
    out = Output(clock)
    try:
        with ExitStack() as stack:
            stack.callback(sys.stdout.flush)
            stack.callback(out.end_progress)
            stack.callback(lambda: out.warn_once(plugin_warnings()))
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) is signal.SIG_DFL:  # Under `nohup`, SIGHUP stays ignored.
                    signal.signal(number, lambda number, _: sys.exit(128 + number))
                    stack.callback(signal.signal, number, signal.SIG_DFL)
            return _run_command(parse(argv, out.clock.now), out, stack)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        out.warn(f"{error.filename or 'standard output'}: {error.strerror}")
    except InspectError as error:
        out.warn(str(error))
    return EXIT_USAGE


def _run_command(options: Namespace, out: Output, stack: ExitStack) -> int:
    out.mode = mode_of(options.color, os.environ, out.is_terminal)
    if options.wants_reports:
        from inspector.cli.ci_reports import CiReports

        options.reports = stack.enter_context(CiReports(options, out).around_check())
    can_draw = out.is_terminal and os.isatty(0) and os.environ.get("TERM") != "dumb"
    can_draw = can_draw and not (options.json or "-" in options.paths)
    command = COMMANDS["steps"] if options.command is SCREEN and not can_draw else options.command
    if options.on or options.via:
        if command is SCREEN:
            return int(resolve_name("inspector.cli.commands.hosts_screen:run")(options, out))
        return int(resolve_name("inspector.cli.on_hosts:run")(options.name or "steps", options, out))
    paths, spool = [path for path in options.paths if path != "-"], None
    waits = options.command is COMMANDS["follow"] or options.wait
    if options.demo:
        from inspector.demo.launch import demo_workspace

        paths = [stack.enter_context(demo_workspace())]
    if options.command is COMMANDS["formats"]:  # It explains what the other commands refuse to open.
        return int(resolve_name("inspector.cli.commands.formats:run")(paths, options, out))
    if "-" in options.paths:
        spool = Spool(stack)
        out.aliases = {spool.path: "-", os.path.dirname(spool.path): "-"}
        while not waits and not spool.ended.wait(1):  # A signal that reaches the copying thread ends no wait.
            pass
    options.may_be_empty = command is SCREEN or options.forever
    inspection = _open_with_retries(paths, spool, options, out.clock)
    if options.lock and not os.path.exists(options.lock):
        out.warn(f"{options.lock}: no such lock yet, so it is not held")

    price_list = PriceList(options.prices)
    # The screen starts pricing only after its first frame.
    if command is SCREEN:
        options.price_list = price_list
    elif options.is_priced:
        inspection.use_prices(price_list)
    function = resolve_name(f"inspector.cli.commands.{'watching:wait' if options.wait else command.function}")
    if waits:
        gc.enable()
        return int(function(inspection, options, out, (lambda: _input_ended(spool)) if spool else None))
    try:
        code: int = function(inspection, options, out)
    finally:
        for problem in inspection.problems:
            out.warn(f"{problem.path}: cannot be read: {problem.cause}")
    # That nothing matched proves nothing if something could not be read.
    is_unproven = not code or command is COMMANDS["search"]
    return EXIT_USAGE if inspection.problems and is_unproven else code


def _input_ended(spool: Spool) -> bool:
    """Tell whether standard input has ended, and raise if it then holds something other than a capture."""
    if not spool.ended.is_set():
        return False
    if spool.problem:
        raise InspectError(spool.problem)
    if os.path.getsize(spool.path) and not opening.holds_anything(PathScanner(spool.path)):
        raise InspectError(opening.unrecognised("standard input"))
    return True


def _open(paths: list[str], spool: Spool | None, options: Namespace, clock: Clock) -> Inspection:
    probe = Probe()
    places = opening.open_paths(paths, options.source, probe, may_fill=options.may_be_empty)
    if spool:
        _input_ended(spool)
        places.append(PathScanner(spool.path, options.source))
    if not places:
        places = opening.open_defaults(options.source, os.environ)
        if not (options.may_be_empty or any(map(opening.holds_anything, places))):
            raise InspectError(opening.nothing_found(places))
    inspection = Inspection(places, probe, options.stalled_after, clock)
    choose(inspection, options.conversation, options.period, options.lock)
    return inspection


def _open_with_retries(paths: list[str], spool: Spool | None, options: Namespace, clock: Clock) -> Inspection:
    """Open the paths. With `--wait`, keep trying for a while: a run that just started may have no folder yet."""
    deadline = clock.monotonic() + GRACE
    while options.wait and clock.monotonic() < deadline:
        with suppress(InspectError):
            return _open(paths, spool, options, clock)
        clock.sleep(0.1)
    return _open(paths, spool, options, clock)
