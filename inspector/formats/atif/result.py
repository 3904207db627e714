"""What a trial's `result.json` says: its task, its reward, and the exception that ended it."""

import os
import re
from typing import NamedTuple

from inspector.formats.atif.layout import Position
from inspector.plugin import Cause
from inspector.plugin.fields import Json, cause_of_exception, moment, obj, objects, text
from inspector.plugin.paths import read_json

_CAUSES = {
    "AgentTimeoutError": Cause.BUDGET,
    **dict.fromkeys(("CancelledError", "KeyboardInterrupt"), Cause.BY_OPERATOR),
    **dict.fromkeys(("ApiRateLimitError", "ApiUsageLimitError"), Cause.RATE_LIMIT),
    **dict.fromkeys(("AgentAuthenticationError", "MissingModelCredentialError"), Cause.AUTH),
    **dict.fromkeys(("ApiInternalServerError", "ApiOverloadedError"), Cause.PROVIDER),
    **dict.fromkeys(("ApiConnectionClosedError", "ApiResponseStalledError"), Cause.TRANSPORT),
    **dict.fromkeys(("ApiConnectionError", "NetworkConnectionError"), Cause.TRANSPORT),
    **dict.fromkeys(("OutputTokenExceededError", "OutputLengthExceededError"), Cause.OUTPUT_LIMIT),
    **dict.fromkeys(("ContextLengthExceededError", "ModelNotFoundError"), Cause.BAD_REQUEST),
    **dict.fromkeys(("ApiProviderResourceNotFoundError", "UnsupportedModelParametersError"), Cause.BAD_REQUEST),
    "AgentSafetyRefusalError": Cause.REFUSAL,
    **dict.fromkeys(("NonZeroAgentExitCodeError", "UnknownApiError", "ApiError"), Cause.OTHER),
}
_OF_THE_VERIFIER = re.compile("Verifier|RewardFile|TestsDir")
_OF_THE_ENVIRONMENT = re.compile("Environment|Sandbox|AgentSetup|Healthcheck|MemoryLimit|Docker|Daytona|Infrastructure")


class Fault(NamedTuple):
    message: str
    cause: Cause
    at: float | None
    recorded: Json


class Result(NamedTuple):
    task: str
    is_written: bool
    reward: float | None
    fault: Fault | None
    model: str | None
    usage: Json


def result_at(position: Position, has_steps: bool) -> Result:
    whole = obj(read_json(f"{position.trial}/result.json"))
    steps = objects(whole.get("step_results"))
    own = next((each for each in steps if each.get("step_name") == position.step), whole)
    is_last = own is whole or own is steps[-1]
    exception = obj(own.get("exception_info") or (is_last and whole.get("exception_info")))
    rewards = obj(obj(own.get("verifier_result")).get("rewards"))
    reward = rewards.get("reward", next(iter(rewards.values()), None))
    return Result(
        task=text(whole.get("task_name")) or _task_before_the_result(position.trial),
        is_written=bool(whole),
        reward=float(reward) if isinstance(reward, int | float) and abs(reward) < 1e15 else None,
        fault=_fault_in(exception, own, has_steps) if exception else None,
        model=text(obj(obj(whole.get("agent_info")).get("model_info")).get("name")) or None,
        usage=obj(own.get("agent_result")),
    )


def _task_before_the_result(trial: str) -> str:
    task = obj(obj(read_json(f"{trial}/config.json")).get("task"))
    named = text(task.get("name")) or os.path.basename(text(task.get("path")).rstrip("/"))
    return named or os.path.basename(trial).rpartition("__")[0] or os.path.basename(trial)


def _fault_in(exception: Json, result: Json, has_steps: bool) -> Fault:
    """An exception of no known type is blamed on the phase in which it came."""
    kind, said, at = (
        text(exception.get("exception_type")),
        text(exception.get("exception_message")),
        moment(exception.get("occurred_at")),
    )
    verifying_since = moment(obj(result.get("verifier")).get("started_at"))
    if kind in _CAUSES:
        cause = _CAUSES[kind]
    elif _OF_THE_VERIFIER.search(kind):
        cause = Cause.VERIFIER
    elif _OF_THE_ENVIRONMENT.search(kind):
        cause = Cause.ENVIRONMENT
    elif at and verifying_since and at >= verifying_since:
        cause = Cause.VERIFIER
    else:
        has_begun = has_steps or result.get("agent_execution") or kind.startswith("Api")
        cause = cause_of_exception(f"{kind} {said}") or (Cause.OTHER if has_begun else Cause.ENVIRONMENT)
    return Fault(said if kind in said[:100] else f"{kind}: {said}".removesuffix(": "), cause, at, exception)
