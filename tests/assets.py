"""Remakes `assets/` from the demo: `make assets`."""

import asyncio
import re
from pathlib import Path

from inspector.demo.launch import demo_workspace
from tests.support.screen import Operator, app_for

PICTURE = Path(__file__).parent.parent / "assets" / "screen.svg"


async def main():
    with demo_workspace() as workspace:
        async with (app := app_for(workspace, "demo")).run_test(size=(140, 28)) as pilot:
            operator = Operator(pilot)
            await operator.sees("● FixCheckout")
            operator.types("f", "enter", "f")
            for words in ("RunTests", "✗1↓", "and dropped the"):
                await operator.sees(words)
            app.clear_notifications()
            await pilot.pause(0.1)
            # The picture must not depend on fonts from the network.
            svg = re.sub(r"\s*@font-face \{.*?\}", "", app.export_screenshot(simplify=True), flags=re.DOTALL)
    PICTURE.write_text(svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,"))


asyncio.run(main())
