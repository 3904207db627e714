"""The code blocks of the page of recipes."""

import re
from pathlib import Path

_PAGE = Path(__file__).parents[2] / "docs" / "recipes.md"


def recipe(word):
    (block,) = (each for each in re.findall(r"```\w+\n(.*?)```", _PAGE.read_text(), re.DOTALL) if word in each)
    return block
