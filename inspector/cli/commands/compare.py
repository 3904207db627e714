"""The `compare` command."""

import os
from argparse import Namespace
from collections.abc import Sequence

from inspector.cli.output import Output
from inspector.discovery.opening import open_for_names
from inspector.discovery.recognition import Recognition
from inspector.model.vocabulary import EXIT_USAGE
from inspector.present.history.comparison_text import comparison_lines
from inspector.pricing.price_list import PriceList
from inspector.queries.comparison import compare
from inspector.queries.history import History
from inspector.reading.inspection import Inspection
from inspector.schema.comparison import Comparison


def run(paths: Sequence[str], recognition: Recognition, options: Namespace, out: Output) -> int:
    named = options.conversation
    places = open_for_names(paths, recognition, options.source, os.environ, are_paths=bool(named))
    prices = PriceList(recognition.cache, options.prices)
    history = History(Inspection(places, recognition), prices=prices, progress=out.progress, may_fork=True)
    both = compare(history, named or paths, are_names=bool(named))
    print_comparison(both, options, out)
    problems = [each for each in history.inspection.problems if each.path in (both.a.path, both.b.path)]
    out.warn_once(f"{each.path}: cannot be read: {each.cause}" for each in problems)
    return EXIT_USAGE if problems else 0


def print_comparison(both: Comparison, options: Namespace, out: Output) -> None:
    if options.json:
        out.document(both)
    else:
        out.lines(comparison_lines(both, out.width or 140))
