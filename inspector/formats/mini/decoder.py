"""Decodes the messages of a mini-swe-agent trajectory."""

import os
import re
from collections.abc import Iterator

from inspector.formats.mini.answers import answer_in, commands_in
from inspector.plugin import (
    About,
    At,
    AttemptFailed,
    BudgetExhausted,
    CallExpected,
    Cause,
    Event,
    Interrupted,
    Note,
    Prompt,
    ReportedCost,
    Response,
    RunnerError,
    Titled,
    ToolEnded,
    ToolState,
    Trial,
    TurnEnded,
    Unknown,
)
from inspector.plugin.fields import Json, amount, cause_of_exception, dump, flatten, integer, obj, seconds, text, word

_SUBMITS = re.compile("COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT")
_RETURN_CODE = re.compile(r"\s*<returncode>(-?[0-9]{1,9})</returncode>\s*(?:<output>\n?)?")
_NOT_RUN = "action was not executed"
_OF_THE_ENVIRONMENT = ("CalledProcessError", "TimeoutExpired")


class MiniDecoder:
    def __init__(self, path: str) -> None:
        self._path = path
        self._model: str | None = None
        self._before_the_task = ""
        self._has_header = self._has_task = self._has_ended = self._submits = False
        self._awaited: dict[str, str] = {}

    def decode(self, record: Json) -> Iterator[Event]:
        if not self._has_header:
            self._has_header = True
            yield from self._header(record)
            return
        extra, role = obj(record.get("extra")), record.get("role")
        yield from (At(seconds(extra.get("timestamp") or record.get("timestamp"))), About())
        said = flatten(record.get("content")) or text(record.get("output"))
        if role == "assistant" or record.get("object") == "response":
            yield from self._answer(record)
        elif role == "exit":
            yield from self._ending(text(extra.get("exit_status")), extra)
        elif extra.get("interrupt_type") == "FormatError":
            yield from (*self._answer(record), Note("Format error", said), CallExpected())
        elif role == "tool" or record.get("type") == "function_call_output" or (role == "user" and self._awaited):
            yield from self._result(record, extra, said)
        elif role == "user":
            yield from self._user(said, extra)
        else:
            yield Note("system", said) if role == "system" else Unknown(role)

    def close(self, rest: Json) -> Iterator[Event]:
        info = obj(rest.get("info"))
        yield ReportedCost(amount(obj(info.get("model_stats")).get("instance_cost")))
        if text(info.get("exit_status")) and not self._has_ended:
            yield from self._ending(info["exit_status"], {"exception_str": info.get("submission"), **info})
        if task := text(rest.get("instance_id")):
            yield from (Trial(task), Titled(task))

    def _header(self, header: Json) -> Iterator[Event]:
        info, folder = obj(header.get("info")), os.path.dirname(self._path)
        config, task = obj(info.get("config")), text(header.get("instance_id"))
        self._model = word(obj(config.get("model")).get("model_name"))
        self._before_the_task = text(obj(config.get("agent")).get("instance_template")).partition("{{")[0]
        # A batch has a folder for each task, and every task has the same working folder in its container.
        project = (
            os.path.dirname(folder)
            if task == os.path.basename(folder)
            else text(obj(config.get("environment")).get("cwd"))
        )
        yield About(
            task or _id_of(self._path),
            project,
            version=text(info.get("mini_version")),
        )

    def _answer(self, message: Json) -> Iterator[Event]:
        self._awaited, self._has_task = commands_in(message), True
        self._submits = any(map(_SUBMITS.search, self._awaited.values()))
        for event in answer_in(message, self._awaited, self._model):
            self._model = event.model if type(event) is Response else self._model
            yield event

    def _user(self, said: str, extra: Json) -> Iterator[Event]:
        if not self._has_task or extra.get("interrupt_type") in ("UserNewTask", "UserInterruption"):
            self._has_task = True
            yield Prompt(said, joins=True, title=said.removeprefix(self._before_the_task))
        else:
            yield from (Note("From mini-swe-agent", said), CallExpected())

    def _result(self, record: Json, extra: Json, said: str) -> Iterator[Event]:
        own = text(record.get("tool_call_id") or record.get("call_id")) or next(iter(self._awaited), "")
        self._awaited.pop(own, None)
        marked = _RETURN_CODE.match(said)
        code = integer(extra.get("returncode", marked and int(marked[1])))
        output = said[marked.end() :].removesuffix("</output>") if marked else said
        output = "\n".join(filter(None, (text(extra.get("raw_output", output)), text(extra.get("exception_info")))))
        if self._submits and (code is None or extra.get("exception_info") == _NOT_RUN):
            # The command that submits is recorded as not run, and in version 1 is answered with the submission.
            yield ToolEnded(own, output.replace(_NOT_RUN, ""))
            yield from () if "extra" in record else (TurnEnded(),)
        elif extra.get("exception_info") == _NOT_RUN or extra.get("interrupt_type"):
            yield ToolEnded(own, output, ToolState.DECLINED)
        else:
            has_failed = code != 0 if code is not None else "timed out" in said
            yield ToolEnded(own, output, ToolState.FAILED if has_failed else ToolState.OK, code)

    def _ending(self, status: str, extra: Json) -> Iterator[Event]:
        self._has_ended, said = True, text(extra.get("exception_str"))
        message = said if status in said[:100] else f"{status}: {said}".removesuffix(": ")
        if status == "Submitted":
            yield from (ToolEnded(own, text(extra.get("submission"))) for own in self._awaited)
            yield TurnEnded()
        elif status in ("LimitsExceeded", "TimeExceeded"):
            yield BudgetExhausted()
        elif status in ("KeyboardInterrupt", "Abort", "EOFError"):
            yield Interrupted(in_tool=bool(self._awaited))
        elif status == "RepeatedFormatError":
            yield from (TurnEnded(), RunnerError("too many answers in a row had no valid command"))
        elif (cause := cause_of_exception(message)) is None and (
            self._awaited or not self._has_task or status in _OF_THE_ENVIRONMENT
        ):
            yield RunnerError(message, Cause.ENVIRONMENT)
        else:
            # Runs have no ids, so only its place tells this failure from the same one in another batch.
            yield Response(model=self._model, identity=" ".join((*self._path.split("/")[-3:], message)))
            yield AttemptFailed(message, cause=cause, text=dump({"exit_status": status, "exception_str": said}))
            yield TurnEnded()


def _id_of(path: str) -> str:
    """Under Harbor every file has the same name, and its trial's folder has one of its own."""
    trial, is_wrapped, _ = path.rpartition("/agent/mini-swe-agent.")
    return os.path.basename(trial if is_wrapped else path).removesuffix(".json").removesuffix(".traj")
