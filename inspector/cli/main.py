"""The entry point of `yog-inspect`.

The rest of the program is imported inside `main`, where a Ctrl-C during the imports is caught.
"""

import gc
import os
import sys

TYPE_CHECKING = False  # Importing `typing` takes 5 ms, during which Ctrl-C would print a traceback.
if TYPE_CHECKING:
    from inspector.system.clock import Clock


def main(argv: list[str] | None = None, clock: "Clock | None" = None) -> int:
    """Run a command line, by default the process's own, and return its exit code."""
    gc.disable()  # Most commands keep nearly all that they make. Those that run for long turn collection on again.
    try:
        if "_ARGCOMPLETE" in os.environ:  # A shell is asking for completions.
            from inspector.cli.completion import complete  # It takes 10 ms to import.

            complete()
        from inspector.cli.dispatch import run

        return run(sys.argv[1:] if argv is None else argv, clock)
    except KeyboardInterrupt:
        return 130
    except Exception:  # noqa: BLE001 - exit code 1 would say that the agent failed.
        sys.excepthook(*sys.exc_info())
        return 70
    finally:
        gc.freeze()  # Python would otherwise collect once more as it exits.
        gc.enable()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            try:
                stream.flush()
            except (OSError, KeyboardInterrupt):  # Python would try again as it exits, and then exit with 120.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
