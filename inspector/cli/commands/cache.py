"""The `cache` command."""

from argparse import Namespace

from inspector.cache.cache import Cache
from inspector.cli.output import Output
from inspector.present import labels, units
from inspector.present.spans import Span, Tone
from inspector.reading.inspection import cache_file
from inspector.system import files


def run(options: Namespace, out: Output) -> int:
    file = cache_file()
    if options.clear:
        file.delete()
    Cache(file).drop_unwanted(("",))
    size = found.st_size if (found := files.status(file.path)) else 0
    if options.json:
        out.document({"path": file.path, "bytes": size})
    else:
        out.lines(([Span(labels.command(file.path)), Span(f"  {units.size(size) if size else 'empty'}", Tone.DIM)],))
    return 0
