"""The fields of the records that make up nearly all of a session: requests, answers and tools' results.

The other fields are most of the bytes, and each one that is named here slows the parsing of every record. So a rarer
record is parsed again, as a whole.
"""

from typing import Annotated, Any

from msgspec import UNSET, Meta, Raw, UnsetType

from inspector.plugin.advanced import Fields, Frozen

_Count = Annotated[int, Meta(ge=0, lt=1 << 53)]
_NO_CONTENT = Raw(b'""')


class CacheWrites(Frozen, frozen=True):
    ephemeral_1h_input_tokens: _Count = 0


class ServerTools(Frozen, frozen=True):
    web_search_requests: _Count = 0


class Counts(Frozen, frozen=True):
    input_tokens: _Count | None = None
    cache_creation_input_tokens: _Count | None = None
    cache_read_input_tokens: _Count | None = None
    output_tokens: _Count | None = None
    cache_creation: CacheWrites | None = None
    iterations: Any = None
    server_tool_use: ServerTools | None = None
    service_tier: str | None = None
    speed: str | None = None


class Block(Frozen, frozen=True):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = UNSET
    tool_use_id: str = ""
    content: Raw = _NO_CONTENT
    """A tool's result is most of a session's text, and is seldom wanted."""
    is_error: bool | None = None


class Message(Frozen, frozen=True):
    id: str | None = None
    model: str | None = None
    content: list[Block] | str | UnsetType | None = UNSET
    stop_reason: str | None = None
    usage: Counts | None = None


class ToolUseResult(Frozen, frozen=True, rename="camel"):
    agent_id: str = ""
    status: Any = None


class Kinded(Frozen, frozen=True):
    type: str = ""


class Params(Frozen, frozen=True):
    model: str | None = None


class Record(Fields, rename="camel"):
    is_sidechain: bool = False
    prompt_id: str | None = None
    message: Message | None = None
    type: str = ""
    uuid: str | None = None
    timestamp: str = ""
    tool_use_result: ToolUseResult | str | list[Any] | None = None
    query_source: str = ""
    params: Params | None = None
    attachment: Kinded | None = None
    tool_ends_turn: bool = False
    is_aborted_mid_stream: Any = None
