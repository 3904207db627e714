"""What the database and the JSON tree have in common."""

import re
from collections.abc import Sequence

from inspector.plugin.fields import Json, text


def as_record(own: str, message: Json | None, parts: Sequence[Json | None]) -> Json:
    """Put a message and its parts together. None stands for one that does not parse."""
    readable = [part for part in parts if part]
    damage = {} if message and len(readable) == len(parts) else {"damaged": True}
    if not message:
        spoke = any(part.get("type") == "step-start" for part in readable)
        message = {"role": "assistant" if spoke or not parts else "user"}
    return {"id": own, **message, "parts": readable, **damage}


def chosen_title(title: str) -> str:
    """Until a title is made, a session has a placeholder, and its first prompt tells more."""
    return "" if re.match(r"(?:New|Child) session - [0-9]{4}-", title) else title


def checkpoint_for(revert: Json) -> str:
    """A revert that names one part of a message keeps that message."""
    message = text(revert.get("messageID"))
    return message and f"{'after' if revert.get('partID') else 'before'} {message}"
