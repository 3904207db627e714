"""The demo's past: five weeks in three projects. In the last week, one moved to a dearer model and lost its cache."""

from inspector.demo.writer import Agent, Fault, Model, ToolUse

_DAY = 86_400
_USUAL, _DEARER = Model(context=60_000), Model("claude-opus-4-6", context=60_000, caches=False)
_TASKS = {
    "billing": (("InvoiceRun", "Find why invoices are late."), ("TaxRules", "Update the tax rules.")),
    "search": (("Reindex", "Rebuild the search index."), ("Synonyms", "Add the new synonyms.")),
    "shop": (("CartBadge", "Fix the count on the cart."), ("Coupons", "Expire old coupons.")),
}
_DAYS_AGO = {
    "billing": (33, 29, 26, 22, 19, 15, 12, 10, 8, 5, 3, 2),
    "search": (31, 26, 23, 18, 15, 11, 9, 4, 2),
    "shop": (32, 24, 22, 17, 10, 8, 3),
}


def earlier_weeks(folder: str) -> None:
    for project, days in _DAYS_AGO.items():
        for at, day in enumerate(days):
            name, goal = _TASKS[project][at % 2]
            model = _DEARER if project == "billing" and day < 7 else _USUAL
            agent = Agent(f"{folder}/{project}", name, goal, ago=day * _DAY, model=model)
            faults = (Fault(529, "Overloaded", wait=2),) if day % 5 == 0 else ()
            agent.call("Reading.", ToolUse("bash", {"command": "git log -3"}, "3 commits\n"), faults=faults)
            if project == "search" or day % 4 == 0:
                refused = f"ConnectionError: localhost:{9200 + at} refused the connection\n"
                agent.call("Testing.", ToolUse("bash", {"command": "make test"}, refused, 3, 1))
                agent.call("Starting it.", ToolUse("bash", {"command": "make services"}, "up\n", 5))
            agent.call("Testing.", ToolUse("bash", {"command": "make test"}, "ok\n", 8))
            agent.call("Done.")
            agent.release_lock()
