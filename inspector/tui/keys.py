"""The keys, as data. The bindings, the help and the command palette are all made from this table."""

from typing import NamedTuple


class Key(NamedTuple):
    shown: str
    does: str
    bindings: tuple[tuple[str, str], ...] = ()
    """Pairs of Textual's name for a key and the action that it runs."""
    commands: tuple[str, ...] = ()
    """Each binding's name in the command palette."""


KEYS = {
    "Move": (
        Key("↑ ↓ j k", "Up and down", (("up,k", "move(-1)"), ("down,j", "move(1)"))),
        Key(
            "b Space",
            "Up and down by the page, as do PgUp and PgDn",
            (("pageup,b,ctrl+u", "move_page(-1)"), ("pagedown,space,ctrl+d", "move_page(1)")),
        ),
        Key("g G", "To the top and to the end", (("home,g", "move_far(-1)"), ("end,G", "move_far(1)"))),
        Key("Tab", "To the next pane", (("tab", "next_pane(1)"), ("shift+tab", "next_pane(-1)"))),
        Key("Enter", "Go in: a conversation, a step, an error, a fold", (("enter", "enter"),)),
        Key("Esc", "Go back, or end a search, a filter or a sorting", (("escape", "back"),)),
        Key(
            "J K",
            "The next and the previous conversation",
            (("J", "neighbour(1)"), ("K", "neighbour(-1)")),
            ("Next conversation", "Previous conversation"),
        ),
        Key("f", "Follow what is running, and its newest step", (("f", "follow"),), ("Follow the newest step",)),
    ),
    "Act": (
        Key("A", "Go to the agent's tmux pane", (("A", "attach"),), ("Go to the agent's pane",)),
        Key("R", "Resume a dead run, after a question", (("R", "resume"),), ("Resume the run",)),
        Key("D", "Dismiss a row until it changes", (("D,delete", "dismiss_row"),), ("Dismiss this row",)),
    ),
    "Look": (
        Key("c", "All conversations, each with its reason", (("c", "conversations"),), ("List all conversations",)),
        Key(
            "1 2 3 4 5",
            "The step's Output, Attempts, Tools, Request, Raw",
            tuple((str(n), f"tab({n - 1})") for n in range(1, 6)),
            tuple(f"Show the step's {tab}" for tab in ("output", "attempts", "tools", "request", "raw files")),
        ),
        Key("← → h l", "The previous and the next tab", (("left,h", "turn_tab(-1)"), ("right,l", "turn_tab(1)"))),
        Key(
            "[ ]",
            "In Raw: the previous and the next file",
            (("left_square_bracket", "turn_file(-1)"), ("right_square_bracket", "turn_file(1)")),
        ),
        Key(
            "< >",
            "In Raw: the previous and the next page",
            (("less_than_sign", "turn_page(-1)"), ("greater_than_sign", "turn_page(1)")),
        ),
        Key("v", "The verdict's evidence, at its line", (("v", "evidence"),), ("Open the verdict's evidence",)),
        Key("t", "The transcript", (("t", "page('transcript')"),), ("Read the transcript",)),
        Key("z", "In the transcript: unfold or fold everything", (("z", "unfold"),)),
        Key("o", "In the transcript: open this item's step", (("o", "open_entry"),)),
        Key("T", "The timeline of calls, tools and children", (("T", "page('timeline')"),), ("Show the timeline",)),
        Key(
            "+ - 0",
            "In the timeline: zoom in, out, and to the rows in view",
            (("plus,equals_sign", "zoom(1)"), ("minus", "zoom(-1)"), ("0", "zoom(0)")),
        ),
        Key("C", "The files that were changed, and the diffs", (("C", "page('changes')"),), ("Show the changes",)),
        Key("e", "Every error, recovered ones too", (("e", "page('errors')"),), ("List all errors",)),
        Key("s", "The summary. Tab changes its grouping", (("s", "page('summary')"),), ("Show the summary",)),
        Key("H", "The history: cost over time, and errors that recur", (("H", "history"),), ("Show the history",)),
        Key(
            "w W",
            "In the history: by day, week or month; by project or model",
            (("w", "divide('unit')"), ("W", "divide('by')")),
        ),
        Key("M", "Mark a run, and then compare another with it", (("M", "compare"),), ("Mark or compare this run",)),
        Key("m", "Maximise this pane, or restore it", (("m", "maximise"),), ("Maximise this pane",)),
    ),
    "Find": (
        Key(
            "/",
            "Search prompts, text, tools and errors, and list the matches",
            (("slash", "prompt('search')"),),
            ("Search",),
        ),
        Key(
            "n N",
            "The next and previous match, or else problem",
            (("n", "next(1)"), ("N", "next(-1)")),
            ("Next match or problem", "Previous match or problem"),
        ),
        Key(
            "p P",
            "The next and the previous prompt",
            (("p", "next_prompt(1)"), ("P", "next_prompt(-1)")),
            ("Next prompt", "Previous prompt"),
        ),
        Key(
            "x", "Only failed tools, then only writes, then all steps", (("x", "filter_steps"),), ("Filter the steps",)
        ),
        Key("F", "Filter conversations by any column", (("F", "prompt('filter')"),), ("Filter conversations",)),
        Key("S", "Sort conversations by age, cost, project, source or name", (("S", "sort"),), ("Sort conversations",)),
        Key(
            "a",
            "Only conversations that live or need attention",
            (("a", "attention"),),
            ("Only those that need attention",),
        ),
        Key(
            ".",
            "Show finished housekeeping, such as compactors",
            (("full_stop", "housekeeping"),),
            ("Show housekeeping children",),
        ),
    ),
    "Take away": (
        Key("y", "Copy the selected error, text or path", (("y", "copy"),), ("Copy the selection",)),
        Key("Y", "Copy the post-mortem, as Markdown", (("Y", "copy_report"),), ("Copy the post-mortem",)),
        Key("r", "Copy the command that resumes the run", (("r", "copy_resume"),), ("Copy the resume command",)),
    ),
    "Other": (
        Key("Ctrl-P", "The command palette"),
        Key("d", "Dark or light", (("d", "app.toggle_dark"),), ("Switch between dark and light",)),
        Key("?", "This help", (("question_mark", "page('help')"),), ("Help",)),
        Key("q", "Quit, as does Ctrl-C", (("q", "app.quit"),), ("Quit",)),
    ),
}
ALL_KEYS = [key for group in KEYS.values() for key in group]
