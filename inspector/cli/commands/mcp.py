"""The `mcp` command."""

import gc
import os
from argparse import Namespace
from collections.abc import Sequence

from inspector.cli.output import Output
from inspector.discovery.opening import missing
from inspector.discovery.recognition import Recognition
from inspector.model.problem import InspectError


def run(paths: Sequence[str], recognition: Recognition, options: Namespace, out: Output) -> int:
    for path in (path for path in options.paths if not os.path.exists(path)):
        raise InspectError(missing(path))
    try:
        from inspector.serving.server import serve
    except ModuleNotFoundError as error:
        way_out = "Install the `mcp` extra: run pip install '.[mcp]' in the project's folder."
        raise InspectError(f"mcp needs the MCP SDK ({error}). {way_out}") from None
    flags = [f"--stalled-after={options.stalled_after:f}", *(f"--source={each}" for each in options.source)]
    gc.enable()
    serve(
        [os.path.abspath(path) for path in paths],
        [*flags, *(["--no-cache"] if options.no_cache else [])],
        options.prices,
        redact=not options.no_redact,
    )
    return 0
