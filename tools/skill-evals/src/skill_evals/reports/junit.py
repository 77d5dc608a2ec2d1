"""JUnit XML, which CI services show as a list of tests."""

from collections.abc import Sequence
from itertools import groupby
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from skill_evals.analysis.decision import Decision
from skill_evals.analysis.scores import step_of
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import one_line, shorten, visible
from skill_evals.core.verdicts import Verdict
from skill_evals.runlog.run import Result, Run

MARK = '<testsuites name="skill-eval"'
_ELEMENTS = {
    Verdict.FAIL: "failure",
    Verdict.ERROR: "error",
    Verdict.MANUAL: "skipped",
    Verdict.SKIP: "skipped",
}
_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_LONGEST_REPLY = 10_000


def junit_xml(run: Run, decision: Decision) -> str:
    root = Element("testsuites", name="skill-eval")
    results = [result for result in run.results() if result.arm.under_test]
    for step, of_step in groupby(results, lambda result: step_of(result.case.id)):
        suite = SubElement(root, "testsuite", name=one_line(step), timestamp=run.header.started)
        suite.extend([_test(result, step, run.label(result.arm)) for result in of_step])
    objections = [found for found in decision.shown if found.status is not ExitCode.OK]
    shows_trouble = any(result.verdict in (Verdict.FAIL, Verdict.ERROR) for result in results)
    if decision.status and not shows_trouble:
        # Or a MANUAL case or a missing shard would leave this report all green.
        gate = SubElement(SubElement(root, "testsuite", name="gate"), "testcase", name="gate")
        lines = [line for found in objections for line in (found.text, *found.items)]
        _explain(gate, "failure", decision.headline, lines or ["Some cases are MANUAL"])
    if run.header.scope.partial:
        rest = SubElement(SubElement(root, "testsuite", name="partial"), "testcase", name="others")
        _explain(
            rest, "skipped", "SKIP", [f"{run.header.scope.partial_by} left out the other cases"]
        )
    if unread := run.header.scope.not_read:
        files = SubElement(SubElement(root, "testsuite", name="not read"), "testcase", name="files")
        _explain(files, "skipped", "SKIP", unread)
    for group in (root, *root):
        for attribute, tag in _COUNTED.items():
            group.set(attribute, str(sum(1 for _ in group.iter(tag))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _test(result: Result, step: str, label: str) -> Element:
    name = result.case.id.rpartition("/")[2] + label
    test = Element("testcase", classname=one_line(step), name=one_line(name))
    test.set("file", one_line(result.case.answer_file))
    replies = [trial.reply for trial in result.trials if trial.reply]
    test.set("time", f"{sum(reply.seconds or 0 for reply in replies):.3f}")
    if result.replayed:
        SubElement(SubElement(test, "properties"), "property", name="replayed", value="true")
    if tag := _ELEMENTS.get(result.verdict):
        _explain(test, tag, result.verdict, result.reasons)
        if replies:
            texts = (visible(shorten(reply.text, _LONGEST_REPLY)) for reply in replies)
            SubElement(test, "system-out").text = "\n\n".join(texts)
    return test


def _explain(test: Element, tag: str, kind: str, reasons: Sequence[str]) -> None:
    message = one_line(f"{kind}: {reasons[0] if reasons else ''}")
    SubElement(test, tag, type=str(kind), message=message).text = visible("\n".join(reasons))
