"""Writes the reports of `check --junit` and `check --github`. It is imported only when one is asked for."""

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from inspector.cli.output import Output
from inspector.cli.output_file import append_whole, check_writable, standard_descriptor, write_whole
from inspector.discovery.scanner import PathScanner
from inspector.export.ci import github, outcomes
from inspector.export.ci.junit import junit_report
from inspector.export.ci.outcomes import Outcome, Result
from inspector.export.ci.post_mortems import those_that_count
from inspector.export.redaction.cleaning import cleaned
from inspector.export.redaction.secrets import Redactor
from inspector.model.problem import EndedBySignal, InspectError, Problem
from inspector.model.vocabulary import EXIT_USAGE
from inspector.reading.inspection import Inspection, recognition_for
from inspector.schema.listing import Check
from inspector.system import files

_EXIT_INTERRUPTED = 130


class CiReports:
    def __init__(self, options: Namespace, out: Output) -> None:
        self._options, self._out = options, out
        self.redactor = Redactor(enabled=not options.no_redact)
        self._summary_path = os.environ.get("GITHUB_STEP_SUMMARY") if options.github else None
        self._replaced_elsewhere = 0
        recognition, named = recognition_for(), (*options.paths, options.prices, options.lock)
        self._named = Inspection([PathScanner(path, recognition) for path in named if path], recognition)
        options.post_mortems = "all" if self._summary_path else "trouble"
        self.uses_stdout = options.junit is not None and standard_descriptor(options.junit) == 1
        """Whether the JUnit report goes to standard output, so that nothing else may."""

    @property
    def secrets_replaced(self) -> int | None:
        return max(self.redactor.count, self._replaced_elsewhere) if self.redactor.enabled else None

    @contextmanager
    def around_check(self) -> Iterator["CiReports"]:
        """Refuse a bad path at once. If the check ends without a verdict, report that, so no older report stands."""
        options = self._options
        self._out.clean_warning = self.redactor
        if options.github:
            self._out.guards_log = True
        try:
            if options.junit is not None:
                check_writable(options.junit, self._named)
            yield self
        except InspectError as error:
            self._report_error(str(error), EXIT_USAGE)
            raise
        except (KeyboardInterrupt, EndedBySignal) as ending:
            code = getattr(ending, "code", _EXIT_INTERRUPTED)
            self._report_error("A signal stopped the check before it had a verdict.", code)
            raise

    def write(self, check: Check, problems: Sequence[Problem], read: Inspection | None) -> Check:
        """Write the reports, and return the check without its secrets, for whatever else is printed."""
        if read is None:  # The hosts have replaced some secrets already.
            self._replaced_elsewhere = check.secrets_replaced or 0
        check, code = cleaned(check, self.redactor), check.exit_code
        found = [
            *map(outcomes.of_problem, cleaned(problems, self.redactor)),
            *map(outcomes.of_refusal, check.refusals),
            *outcomes.of_conversations(those_that_count(check.conversations)),
        ]
        if code and all(each.result is Result.PASSED for each in found):
            found.insert(0, outcomes.of_exit_code(code))
        self._write_junit(found, read or self._named)
        self._write_github(found, code, read or self._named)
        if self._options.github and not self._summary_path:
            self._out.warn("GITHUB_STEP_SUMMARY is not set, so no summary is written.")
        if note := outcomes.secrets_note(self.secrets_replaced):
            self._out.warn(note)
        rows = tuple(replace(row, post_mortem=None) for row in check.conversations)
        return replace(check, conversations=rows, secrets_replaced=self.secrets_replaced)

    def _report_error(self, message: str, code: int) -> None:
        """Report that there is no verdict. A failure to write is passed over, since the first error matters more."""
        found = [outcomes.of_error(self.redactor(message))]
        with suppress(InspectError, OSError):
            # The inputs may not all be known by now, so only what could be an earlier report is replaced.
            junit = self._options.junit
            if junit and (not os.path.isfile(junit) or files.read_start(junit, 1) in (b"", b"<")):
                self._write_junit(found, self._named)
        with suppress(InspectError, OSError):
            self._write_github(found, code, self._named)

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
