"""The replies that a scenario can ask the provider to give."""

from dataclasses import dataclass

PROMPT = "Run the job and tell me how it went"
COMMAND = "sh job.sh"
GEMINI_MODEL = "gemini-2.5-flash"


@dataclass(frozen=True)
class ToolCall:
    """The model asks the harness's shell tool to run COMMAND, or calls another tool with no input."""

    prompt_tokens: int = 1100
    output_tokens: int = 31
    other_tool: str | None = None


@dataclass(frozen=True)
class FileEdit(ToolCall):
    """The model changes one word of `notes.txt`, with the harness's tool for that or else with its shell."""


@dataclass(frozen=True)
class Answer:
    """The model ends its turn with text, and with whatever tool its harness asks for at the end."""

    text: str = "The job went well."
    prompt_tokens: int = 1300
    output_tokens: int = 47


@dataclass(frozen=True)
class HttpError:
    """The provider turns the request down."""

    status: int
    kind: str
    message: str
