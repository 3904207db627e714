"""What a command does besides, when it answers for one of several hosts."""

import sys
from argparse import Namespace

from inspector.cli.output import Output
from inspector.queries.counting.portions import identities_of
from inspector.queries.history import History
from inspector.remote.overlap import packed, unpacked


def prepare(history: History, options: Namespace, out: Output) -> None:
    if options.counted_elsewhere:
        told = unpacked(sys.stdin.read())
        history.filter = history.filter._replace(counted_elsewhere=told)
        out.more_keys = lambda: {"counted_elsewhere": len(told)}
    else:
        out.more_keys = lambda: {"calls": packed(identities_of(history.filter.select(history.everything)))}
