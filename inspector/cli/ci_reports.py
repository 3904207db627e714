"""Writes the reports of `check --junit` and `check --github`. It is imported only when one is asked for."""

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from inspector.cli.output import Output
from inspector.cli.output_file import append_whole, check_writable, standard_descriptor, write_whole
from inspector.discovery.scanner import PathScanner
from inspector.export.ci import github, outcomes
from inspector.export.ci.junit import junit_report
from inspector.export.ci.outcomes import Outcome, Result
from inspector.export.markdown.report import post_mortems
from inspector.export.redaction.cleaning import cleaned
from inspector.export.redaction.secrets import Redactor
from inspector.model.conversation import Conversation
from inspector.model.problem import InspectError
from inspector.model.vocabulary import EXIT_USAGE, Verdict
from inspector.queries.post_mortem import gather
from inspector.reading.inspection import Inspection
from inspector.rules.tree import counted
from inspector.system import files
from inspector.system.json_values import Json

_MOST_POST_MORTEMS = 100  # Each takes further reading, and GitLab refuses a report of 30 MB.
_EXIT_INTERRUPTED = 130


class CiReports:
    def __init__(self, options: Namespace, out: Output) -> None:
        self._options, self._out = options, out
        self._redactor = Redactor(enabled=not options.no_redact)
        self._summary_path = os.environ.get("GITHUB_STEP_SUMMARY") if options.github else None
        self.uses_stdout = options.junit is not None and standard_descriptor(options.junit) == 1
        """Whether the JUnit report goes to standard output, so that nothing else may."""

    @property
    def secrets_replaced(self) -> int | None:
        return self._redactor.count if self._redactor.enabled else None

    @contextmanager
    def around_check(self) -> Iterator["CiReports"]:
        """Refuse a bad path at once. If the check ends without a verdict, report that, so no older report stands."""
        options = self._options
        self._out.clean_warning = self._redactor
        if options.github:
            self._out.guards_log = True
        named = Inspection([PathScanner(path) for path in (*options.paths, options.prices, options.lock) if path])
        try:
            if options.junit is not None:
                check_writable(options.junit, named)
            yield self
        except InspectError as error:
            self._report_error(str(error), EXIT_USAGE, named)
            raise
        except (KeyboardInterrupt, SystemExit) as ending:
            code = getattr(ending, "code", _EXIT_INTERRUPTED)
            self._report_error("A signal stopped the check before it had a verdict.", code, named)
            raise

    def write(
        self, inspection: Inspection, tree: Sequence[Conversation], refusals: Sequence[str], code: int
    ) -> Sequence[Conversation]:
        """Write the reports, and return the tree without its secrets, for whatever else is printed."""
        clean_tree = cleaned(tree, self._redactor)
        clean_copies = {each.key: copy for each, copy in zip(tree, clean_tree, strict=True)}
        those_that_count = sorted(counted(tree, strict=self._options.strict), key=_worst_first)
        found = [
            *map(outcomes.of_problem, cleaned(inspection.problems, self._redactor)),
            *map(outcomes.of_refusal, cleaned(refusals, self._redactor)),
            *outcomes.of_conversations(
                [clean_copies[each.key] for each in those_that_count],
                self._post_mortems(inspection, tree, those_that_count),
            ),
        ]
        if code and all(each.result is Result.PASSED for each in found):
            found.insert(0, outcomes.of_exit_code(code))
        self._write_junit(found, inspection)
        self._write_github(found, code, inspection)
        if self._options.github and not self._summary_path:
            self._out.warn("GITHUB_STEP_SUMMARY is not set, so no summary is written.")
        if note := outcomes.secrets_note(self.secrets_replaced):
            self._out.warn(note)
        return clean_tree

    def without_secrets(self, rows: Sequence[Json]) -> Sequence[Json]:
        return cleaned(rows, self._redactor)

    def _post_mortems(
        self, inspection: Inspection, tree: Sequence[Conversation], conversations: Sequence[Conversation]
    ) -> Iterator[str]:
        """Yield each conversation's post-mortem, or an empty string where no report would show it."""
        wanted = [
            each
            for each in conversations[:_MOST_POST_MORTEMS]
            if each.overview is None and (self._summary_path or each.verdict is not Verdict.FINISHED)
        ]
        gathered = cleaned(gather(inspection, wanted, tree), self._redactor)
        reports = {each.key: report for each, report in zip(wanted, gathered, strict=True)}
        for each in conversations:
            # The secrets are counted once for all, so this redactor has nothing to find or to say.
            own = [reports[each.key]] if each.key in reports else []
            yield post_mortems(own, inspection.clock.now(), Redactor(enabled=False))

    def _report_error(self, message: str, code: int, named: Inspection) -> None:
        """Report that there is no verdict. A failure to write is passed over, since the first error matters more."""
        found = [outcomes.of_error(self._redactor(message))]
        with suppress(InspectError, OSError):
            # The inputs may not all be known by now, so only what could be an earlier report is replaced.
            junit = self._options.junit
            if junit and (not os.path.isfile(junit) or files.read_start(junit, 1) in (b"", b"<")):
                self._write_junit(found, named)
        with suppress(InspectError, OSError):
            self._write_github(found, code, named)

    def _write_junit(self, found: Sequence[Outcome], inspection: Inspection) -> None:
        if self._options.junit is not None:
            report = self._out.aliased(junit_report(found, self.secrets_replaced))
            write_whole(self._options.junit, report.encode(), inspection)

    def _write_github(self, found: Sequence[Outcome], code: int, inspection: Inspection) -> None:
        if not self._options.github:
            return
        checkout = os.environ.get("GITHUB_WORKSPACE")
        for command in github.annotations(found, checkout and os.path.realpath(checkout)):
            # The runner reads both streams, so a document on standard output can be left whole.
            self._out.workflow_command(command, to_stderr=self._options.json or self.uses_stdout)
        if path := self._summary_path:
            room = github.SUMMARY_LIMIT - (os.path.getsize(path) if os.path.isfile(path) else 0)
            if summary := github.step_summary(found, code, self.secrets_replaced, room):
                append_whole(path, self._out.aliased(summary).encode(), inspection)
            else:
                self._out.warn(f"{path}: the step's summary has reached GitHub's limit of 1 MiB, so nothing is added.")


def _worst_first(conversation: Conversation) -> int:
    return list(Verdict).index(conversation.verdict or Verdict.RUNNING)
