"""Puts an id from disk into a command, so that it cannot be taken for an option."""


def option(name: str, value: str) -> tuple[str, ...]:
    """Return the words for an option with its value."""
    return (f"{name}={value}",) if value.startswith("-") else (name, value)


def operand(value: str) -> tuple[str, ...]:
    """Return the words for a command's last argument."""
    return ("--", value) if value.startswith("-") else (value,)
