"""The one sanitiser. All text from disk passes it before any terminal sees it."""

import re

# C0 and C1 controls but tab and newline, the bidirectional controls, the Unicode line breaks, and surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m(?:\x1b\[K)?")
_CSI = re.compile(r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+(?:[@-~]|\Z)|\x1b\(B|\x1b\Z")
_SPELLED_CSI = re.compile(r"\\{1,4}(?:x1b|u001[bB])\[[0-9;:?]*+(?:[A-Za-z]|(?=…)|\Z)")


def safe(text: str) -> str:
    """Spell out whatever a terminal would act on. Tabs and line breaks stay, and CRLF is one line break.

    It maps one character at a time, CRLF aside, so text may be sanitised in pieces.
    """
    return text if text.isprintable() else _UNSAFE.sub(_spell, text.replace("\r\n", "\n"))


def uncoloured(output: str) -> str:
    """A program's output without its colour codes, which spelled out would swamp it. It is not yet safe."""
    return _COLOUR.sub("", output)


def without_csi(text: str) -> str:
    """Drop colour codes, cursor moves and every other CSI sequence, even one that is cut short."""
    return _CSI.sub("", text) if "\x1b" in text or "\x9b" in text else text


def without_spelled_csi(text: str) -> str:
    """Drop the CSI sequences that `safe` or a JSON writer has spelled out."""
    return _SPELLED_CSI.sub("", text) if "\\x1b" in text or "\\u001" in text else text


def one_line(text: str, limit: int = 400) -> str:
    """Safe text on a single line of at most `limit` characters, with any cut marked."""
    text = text.strip()
    line = " ".join(safe(text[: limit * 4]).split())
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"


def bare_words(text: str, limit: int) -> str:
    """Keep only what no shell, prompt, tmux format or bar's markup could act on."""
    return one_line(re.sub(r"[^\w .,:/?()+=@·…-]", " ", one_line(text, limit)), limit)


def _spell(unsafe: re.Match[str]) -> str:
    code = ord(unsafe[0])
    if 0xD800 <= code <= 0xDFFF:
        return "\ufffd"
    return "\\r" if code == 0x0D else f"\\x{code:02x}" if code <= 0xFF else f"\\u{code:04x}"
