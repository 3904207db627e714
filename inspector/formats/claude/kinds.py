"""The kinds of record in a session that are no part of the conversation."""

from inspector.plugin import TitleRank

IGNORED = (
    *("agent-color", "agent-name", "agent-setting", "api-request-blob", "api-request-route", "api-request-shape"),
    *("atis-latch", "attribution-snapshot", "bridge-session", "call-started", "content-replacement"),
    *("declined-call", "file-history-delta", "file-history-snapshot", "last-prompt", "mode", "permission-mode"),
    *("pr-link", "progress", "queue-operation", "speculation-accept", "tag", "tools-used", "worktree-state"),
    *("frame-link", "relocated"),
)
TITLES = {"ai-title": ("aiTitle", TitleRank.GENERATED), "custom-title": ("customTitle", TitleRank.CHOSEN)}
BOOKKEEPING = (*IGNORED, *TITLES, "summary", "cost-state")
