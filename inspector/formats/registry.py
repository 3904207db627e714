"""The formats. Adding one takes its module and a line here.

Every command imports them all, so a format with a large decoder imports that only when it opens a file.
"""

from inspector.formats import (
    atif,
    claude,
    cline,
    codex,
    copilot,
    gemini,
    goose,
    litany,
    mini,
    objectiveai,
    opencode,
    pi,
    qwen,
)

FORMATS = (
    litany.FORMAT,
    claude.FORMAT,
    codex.FORMAT,
    opencode.FORMAT,
    pi.FORMAT,
    objectiveai.FORMAT,
    gemini.FORMAT,
    copilot.FORMAT,
    qwen.FORMAT,
    atif.FORMAT,
    mini.FORMAT,
    cline.FORMAT,
    goose.FORMAT,
)
