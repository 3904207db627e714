"""The outcomes of `check` as JUnit XML, in the form of Jenkins's `junit-10.xsd`, which GitLab also reads."""

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from inspector.export.ci.outcomes import Outcome, Result
from inspector.present.log_guard import AS_IN_XML, LogGuard

# The sanitiser has spelled out every other character that XML 1.0 forbids.
_FORBIDDEN = re.compile("[\ufffe\uffff]")
_TAGS = {Result.FAILED: "failure", Result.ERROR: "error"}


def junit_report(outcomes: Sequence[Outcome], secrets_replaced: int | None) -> str:
    results = Counter(each.result for each in outcomes)
    totals = {
        "name": "yog-inspect",
        "tests": str(len(outcomes)),
        "failures": str(results[Result.FAILED]),
        "errors": str(results[Result.ERROR]),
        "time": f"{sum(each.seconds or 0.0 for each in outcomes):.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, skipped="0")
    if secrets_replaced is not None:
        SubElement(SubElement(suite, "properties"), "property", name="secrets_replaced", value=str(secrets_replaced))
    suite.extend([_test_case(each) for each in outcomes])
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{_made_inert(tostring(root, "unicode"))}\n'


def _test_case(outcome: Outcome) -> Element:
    case = Element("testcase", classname=outcome.group, name=outcome.name)
    if outcome.seconds is not None:
        case.set("time", f"{outcome.seconds:.3f}")
    said = (outcome.message, *(f"Warning: {each}" for each in outcome.warnings))
    if outcome.result is Result.PASSED:
        SubElement(case, "system-out").text = "\n".join(said)
    else:
        # GitLab shows only the element's text, so that repeats the message.
        trouble = SubElement(case, _TAGS[outcome.result], type=outcome.kind, message=outcome.message)
        trouble.text = outcome.post_mortem or "\n".join((*said, *outcome.advice))
    return case


def _made_inert(xml: str) -> str:
    """Keep quoted text from breaking the document, and from being acted on by those who read it."""
    xml = _FORBIDDEN.sub("\ufffd", xml)
    xml = xml.replace("[[ATTACHMENT|", "[[ATTACHMENT |")  # Jenkins and GitLab would publish the file that it names.
    xml = xml.replace("{", "&#123;")  # A quoted record could make a later scan take the report for a run.
    return LogGuard(AS_IN_XML)(xml)
