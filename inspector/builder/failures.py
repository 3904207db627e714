"""Reads the status, the cause and a limit's reset from the words in which providers and harnesses report an error.

Every pattern is anchored at the start, since digits and words elsewhere in a message prove nothing.
"""

import re

from msgspec.structs import replace

from inspector.builder.record_place import RecordPlace
from inspector.model.error import Error
from inspector.model.events import AttemptFailed
from inspector.model.vocabulary import Cause
from inspector.present import units
from inspector.system.json_values import count, obj, objects, parse, seconds, text

_PREFIX = re.compile(r"(?:API Error|Codex error|Error|Please run /login ·)[: ]*")
_BRACKETED = re.compile(r"\[API Error: (.*)\](?:\n.*|\s*)", re.DOTALL)
"""Advice for the user may follow the brackets."""
_KIND_AT_END = re.compile(r"\(Status: ([A-Z_]+)\)$")
_STATUS = re.compile(
    r"(?:unexpected status |exceeded retry limit, last status: |got status: |HTTP |status(?: code)?:? "
    r"|[\w .-]{0,30}(?:API error|rejected|failed) \()?([45][0-9]{2})\)?(?:$|[:.]? (?:· )?)",
    re.IGNORECASE,
)
_WORDING = {
    Cause.RATE_LIMIT: r"you(?:['’]ve| have) (?:hit|reached|exceeded) your [\w .-]{0,40}limit|you['’]re out of \w+ usage"
    r"|(?:claude(?: ai)? |the )?usage limit (?:has been )?reached|(?:[\w-]+ ){1,2}limit reached|rate limit exceeded"
    r"|quota exceeded|you exceeded your current quota|too many requests|throttling ?(?:error|exception)"
    r"|resource (?:has been )?exhausted|you have exhausted your|qwen oauth quota exceeded",
    Cause.AUTH: r"(?:invalid|incorrect|missing) (?:x-)?api[ -]key|no api key|not logged in|authentication failed"
    r"|oauth token (?:has )?(?:expired|revoked)|your access token could not be refreshed|unauthorized"
    r"|api key (?:not valid|expired)",
    Cause.BAD_REQUEST: r"codex ran out of room in the model|prompt is too long|your input exceeds the context window",
    Cause.PROVIDER: r"overloaded|we['’]re currently experiencing high demand|selected model is at capacity"
    r"|the model is overloaded|internal error encountered|an internal error has occurred",
    Cause.TRANSPORT: r"terminated|fetch failed|connection (?:error|reset|refused|closed|failed)|request timed out"
    r"|stream disconnected|unable to connect|socket hang up",
}
_KINDS = {
    **dict.fromkeys(("authentication_error", "permission_error", "invalid_api_key", "UNAUTHENTICATED"), Cause.AUTH),
    **dict.fromkeys(("rate_limit_error", "rate_limit_exceeded", "usage_limit_reached"), Cause.RATE_LIMIT),
    **dict.fromkeys(("insufficient_quota", "RESOURCE_EXHAUSTED"), Cause.RATE_LIMIT),
    **dict.fromkeys(("invalid_request_error", "context_length_exceeded"), Cause.BAD_REQUEST),
    **dict.fromkeys(("api_error", "overloaded_error", "server_error"), Cause.PROVIDER),
    **dict.fromkeys(("INTERNAL", "UNAVAILABLE"), Cause.PROVIDER),
}
_EXCEPTIONS = {
    **dict.fromkeys(("AuthenticationError", "PermissionDeniedError"), Cause.AUTH),
    "RateLimitError": Cause.RATE_LIMIT,
    **dict.fromkeys(("BadRequestError", "NotFoundError", "UnprocessableEntityError"), Cause.BAD_REQUEST),
    **dict.fromkeys(("ContextWindowExceededError", "ContentPolicyViolationError"), Cause.BAD_REQUEST),
    "UnsupportedParamsError": Cause.BAD_REQUEST,
    **dict.fromkeys(("InternalServerError", "ServiceUnavailableError", "BadGatewayError"), Cause.PROVIDER),
    **dict.fromkeys(("APIConnectionError", "APITimeoutError", "Timeout"), Cause.TRANSPORT),
}
_RESET_IN_WORDS = r"(?i)\b(?:try again|resets?) ((?:at|in|on) )?(~?\w(?:[^.\n]|\.[0-9]){0,60})"
_RESET_AS_NUMBER = re.compile(r"\|([0-9]{10})$")
_MOST_NESTING = 3


def error_from(failed: AttemptFailed, place: RecordPlace) -> Error:
    recorded = place.raw.decode(errors="replace").rstrip("\r\n") if failed.text is None else failed.text
    error = Error(recorded, failed.message.strip(), failed.status, failed.cause, line=place.line, at=place.time)
    error = _read_brackets(error)
    # A gateway may wrap one provider's JSON in the message of another's.
    for _ in range(_MOST_NESTING):
        error = _read_body(_read_status(error))
    if error.hint is None:
        causes = (cause for cause, wording in _WORDING.items() if re.match(wording, error.message, re.IGNORECASE))
        error = replace(error, hint=next(causes, None))
    return _read_reset(error) if error.cause is Cause.RATE_LIMIT else error


def cause_of_exception(said: str) -> Cause | None:
    """Return the cause of the first exception of LiteLLM's, or of a provider's Python library, that a text names."""
    names = re.findall(r"\b[A-Z]\w*(?:Error|Timeout)\b|\bTimeout\b", said[:400])
    return next(filter(None, map(_EXCEPTIONS.get, names)), None)


def is_retryable(message: str) -> bool:
    """Say whether an error with these words is of a kind that harnesses retry."""
    return error_from(AttemptFailed(message), RecordPlace("")).retryable


def _read_brackets(error: Error) -> Error:
    bracketed = _BRACKETED.fullmatch(error.message)
    if bracketed is None:
        return error
    kind = _KIND_AT_END.search(bracketed[1])
    return replace(error, message=bracketed[1], hint=error.hint or (_KINDS.get(kind[1]) if kind else None))


def _read_status(error: Error) -> Error:
    message = error.message
    while (prefix := _PREFIX.match(message)) and prefix[0].rstrip().endswith((":", "·")):
        message = message[prefix.end() :]
    if status := _STATUS.match(message):
        return replace(error, status=error.status or int(status[1]), message=message[status.end() :])
    return replace(error, message=message)


def _read_body(error: Error) -> Error:
    if not error.message.startswith(("{", "[")):
        return error
    parsed = parse(error.message.encode())
    outer = obj(next(iter(objects(parsed)), parsed))
    body = obj(outer.get("error")) or outer
    numbers = (count(holder.get(name)) for holder in (body, outer) for name in ("code", "status_code", "status"))
    kinds = (_KINDS.get(text(body.get(name))) for name in ("code", "type", "status"))
    return replace(
        error,
        message=text(body.get("message")).strip() or error.message,
        status=error.status or next((number for number in numbers if number and 400 <= number < 600), None),
        hint=next(filter(None, kinds), error.hint),
        resets=_at(seconds(body.get("resets_at"))) or error.resets,
    )


def _read_reset(error: Error) -> Error:
    if number := _RESET_AS_NUMBER.search(error.message):
        return replace(error, message=error.message[: number.start()], resets=_at(float(number[1])))
    said = re.search(_RESET_IN_WORDS, error.message)
    if said and not error.resets and re.search("[0-9]", said[2]):
        return replace(error, resets=f"{said[1] or 'at '}{said[2].strip()}")
    return error


def _at(moment: float | None) -> str | None:
    return f"at {units.utc(moment)}" if moment else None
