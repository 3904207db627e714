"""The `attach` command."""

from argparse import Namespace

from inspector.acting.tmux import way_to
from inspector.cli.output import Output
from inspector.model.problem import InspectError
from inspector.queries.history import History
from inspector.rules.attention import urgency


def run(history: History, options: Namespace, out: Output) -> int:
    chosen = sorted(history.read(), key=urgency)
    if not (chosen and (options.conversation or history.filter.keys or chosen[0].is_alive)):
        raise InspectError("no agent is alive. `yog-inspect list` shows how the last ones ended.")
    row = history.row(chosen[0])
    way = way_to(row)
    if options.json:
        out.document({"conversation": row.id, "pane": way.pane})
    out.flush()
    way.go()
    return 0
