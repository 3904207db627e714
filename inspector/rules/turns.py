"""Divides steps into turns, and says how large their prompts were."""

from collections.abc import Sequence

from inspector.model.step import Step


def starts_turn(step: Step, before: Step | None) -> bool:
    """Say whether a step answers a prompt. Where that is not recorded, one does that follows a finished turn."""
    if step.after_prompt is not None:
        return step.after_prompt
    return before is None or (before.tail.whole and not before.wants_next_step)


def standing(steps: Sequence[Step]) -> tuple[Step, ...]:
    """Return the steps that were not undone."""
    return tuple([step for step in steps if not step.undone])


def last_turn(steps: Sequence[Step]) -> Sequence[Step]:
    starts = (at for at in range(len(steps) - 1, 0, -1) if starts_turn(steps[at], steps[at - 1]))
    return steps[next(starts, 0) :]


def prompt_size(step: Step) -> int | None:
    """A whole turn's count adds up several prompts, so it is the size of none."""
    return step.tail.history[-1].tokens.prompt if step.tail.history and not step.is_turn else None


def last_prompt_size(steps: Sequence[Step]) -> int | None:
    return next(filter(None, map(prompt_size, reversed(steps))), None)
