"""Opens the paths of a command line, runs its command, and turns whatever goes wrong into an exit code."""

import gc
import os
import signal
import sys
from argparse import Namespace
from contextlib import ExitStack
from pkgutil import resolve_name
from typing import Any

from inspector.cli.arguments import parse
from inspector.cli.command_table import COMMANDS, SCREEN, Command
from inspector.cli.operands import open_history
from inspector.cli.output import Output, is_in_ci, mode_of
from inspector.discovery import opening
from inspector.discovery.plugins import plugin_warnings
from inspector.discovery.recognition import Recognition
from inspector.discovery.scanner import PathScanner
from inspector.model.problem import EndedBySignal, InspectError, NothingFoundError
from inspector.model.vocabulary import EXIT_USAGE
from inspector.pricing.price_list import PriceList
from inspector.reading.inspection import recognition_for
from inspector.system.clock import Clock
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
                    signal.signal(number, _end)
                    stack.callback(signal.signal, number, signal.SIG_DFL)
            return _run_for_whoever_asked(parse(argv, out.clock.now), out, stack)
    except EndedBySignal as ending:
        return ending.code
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        out.warn(f"{error.filename or 'standard output'}: {error.strerror}")
    except MemoryError:
        out.warn("there is not enough memory. Choose less, with a path, -c or --since.")
    except InspectError as error:
        out.warn(str(error))
    return EXIT_USAGE


def _end(number: int, frame: object) -> None:
    raise EndedBySignal(number)


def _in_module(name: str) -> Any:
    """Import only what this command line needs. All the commands together take 0.2 s longer."""
    return resolve_name(f"inspector.{name}")


def _run_for_whoever_asked(options: Namespace, out: Output, stack: ExitStack) -> int:
    try:
        return _run_command(options, out, stack)
    except NothingFoundError as error:
        if not options.as_host:
            raise
        out.document({"nothing": error.what})  # Another machine is asking, and another host may have it.
        return 0


def _run_command(options: Namespace, out: Output, stack: ExitStack) -> int:
    out.mode = mode_of(options.color, os.environ, out.is_terminal)
    if options.command is COMMANDS["cache"]:
        return int(_in_module("cli.commands.cache:run")(options, out))
    if options.wants_reports:
        options.reports = stack.enter_context(_in_module("cli.ci_reports:CiReports")(options, out).around_check())
    can_draw = out.is_terminal and os.isatty(0) and os.environ.get("TERM") != "dumb"
    can_draw = can_draw and not (options.json or "-" in options.paths)
    command = COMMANDS["steps"] if options.command is SCREEN and not can_draw else options.command
    if _is_handed_on(command, options):
        _replace_secrets(out, stack)
    if options.on or options.via:
        if command is SCREEN:
            return int(_in_module("cli.commands.hosts_screen:run")(options, out))
        return int(_in_module("cli.on_hosts:run")(options.name or "steps", options, out))
    paths = [path for path in options.paths if path != "-"]
    if options.demo:
        paths = [stack.enter_context(_in_module("demo.launch:demo_workspace")())]
    recognition = recognition_for(out.clock, use_cache=not (options.no_cache or options.demo or "-" in options.paths))
    stack.callback(recognition.cache.close)
    if options.name in ("formats", "status", "mcp", "compare"):  # These open the paths in their own ways.
        return int(_in_module(f"cli.commands.{command.function}")(paths, recognition, options, out))
    return _run_on_history(command, paths, recognition, options, out, stack)


def _is_handed_on(command: Command, options: Namespace) -> bool:
    """Say whether the output needs its secrets replaced. `show`, `export` and the reports see to their own."""
    has_its_own = command in (SCREEN, COMMANDS["show"], COMMANDS["export"], COMMANDS["mcp"]) or options.wants_reports
    return (is_in_ci() or options.csv) and not (has_its_own or options.no_redact or options.as_host)


def _replace_secrets(out: Output, stack: ExitStack) -> None:
    held = out.held = _in_module("cli.held_output:HeldOutput")()
    out.mode, out.clean_warning = out.mode._replace(streams=False), held.redactor
    stack.callback(lambda: out.warn_after_output(held.note))
    stack.callback(out.release)


def _run_on_history(
    command: Command, paths: list[str], recognition: Recognition, options: Namespace, out: Output, stack: ExitStack
) -> int:
    waits, spool = command is COMMANDS["follow"] or options.wait, None
    if "-" in options.paths:
        spool = Spool(stack)
        out.aliases = {spool.path: "-", os.path.dirname(spool.path): "-"}
        while not waits and not spool.ended.wait(1):  # A signal that reaches the copying thread ends no wait.
            pass
    options.may_be_empty = command is SCREEN or options.forever or (options.name == "keep" and not paths)
    options.price_list = PriceList(recognition.cache, options.prices)
    if spool:
        _input_ended(spool, recognition)
    piped = [PathScanner(spool.path, recognition, options.source)] if spool else []
    history = open_history(paths, piped, recognition, options, out)
    stack.callback(history.inspection.note_sessions)
    history.itself = history  # type: ignore[attr-defined]  # To free a year of it just before the exit takes 40 ms.
    if options.lock and not os.path.exists(options.lock):
        out.warn(f"{options.lock}: no such lock yet, so it is not held")
    if options.as_host and (options.name_calls or options.counted_elsewhere):
        _in_module("cli.as_host:prepare")(history, options, out)
    function = _in_module(f"cli.commands.{'watching:wait' if options.wait else command.function}")
    if waits:
        gc.enable()
        return int(function(history, options, out, (lambda: _input_ended(spool, recognition)) if spool else None))
    try:
        code: int = function(history, options, out)
    finally:
        problems = history.inspection.problems
        for problem in problems:
            out.warn(f"{problem.path}: cannot be read: {problem.cause}")
    # That nothing matched proves nothing if something could not be read.
    is_unproven = not code or command is COMMANDS["search"]
    return EXIT_USAGE if problems and is_unproven else code


def _input_ended(spool: Spool, recognition: Recognition) -> bool:
    """Tell whether standard input has ended, and raise if it then holds something other than a capture."""
    if not spool.ended.is_set():
        return False
    if spool.problem:
        raise InspectError(spool.problem)
    if os.path.getsize(spool.path) and not opening.holds_anything(PathScanner(spool.path, recognition)):
        raise InspectError(opening.unrecognised("standard input"))
    return True
