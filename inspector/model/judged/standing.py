"""What filters, orders and counts need to know of a conversation."""

from inspector.model.vocabulary import Cause, Verdict


class Standing:
    """The part that an `Assessment` and a `Row` share. So thousands can be chosen from before any is put into words."""

    __slots__ = ()

    id: str
    label: str
    source: str
    project: str
    branch: str | None
    models: tuple[str, ...]
    housekeeping: bool
    verdict: Verdict
    cause: Cause | None
    certain: bool
    attention: str | None
    needs_you: bool
    pid: int | None
    path: str
    parent_told: bool
    trouble_below: int

    @property
    def key(self) -> str:
        """A text that no other conversation has."""
        raise NotImplementedError

    @property
    def parent_key(self) -> str | None:
        raise NotImplementedError

    @property
    def began(self) -> float | None:
        """When its first call began, in seconds since 1970."""
        raise NotImplementedError

    @property
    def last_active(self) -> float | None:
        raise NotImplementedError

    @property
    def running(self) -> bool:
        return self.verdict is Verdict.RUNNING

    @property
    def is_alive(self) -> bool:
        return self.running or self.pid is not None

    @property
    def needs_attention(self) -> bool:
        return self.attention is not None

    @property
    def is_trouble(self) -> bool:
        """Whether its verdict is a bad one, or it has stalled."""
        is_bad = self.cause is Cause.STALLED or self.verdict not in (Verdict.RUNNING, Verdict.FINISHED)
        return is_bad and not self.is_finished_housekeeping

    @property
    def is_finished_housekeeping(self) -> bool:
        """Whether it is a compactor, a titler or a warm-up that is over, which nobody needs to see."""
        return self.housekeeping and self.verdict in (Verdict.FINISHED, Verdict.EMPTY) and not self.trouble_below


def key_of(path: str, conversation_id: str, host: str | None = None) -> str:
    return f"{host or ''}\0{path}\0{conversation_id}"
