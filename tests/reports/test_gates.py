import shutil

import pytest

from support.project import run


def play(project, script, *flags):
    """Runs one case a letter: Pass, Fail, Error, Manual, Skip, or - for none. Lower is critical."""
    shutil.rmtree("evals")
    project.step()
    lines = []
    for number, letter in enumerate(script, 1):
        kind = letter.upper()
        meta = {
            "tags": ["critical"] * letter.islower(),
            **({"skip": "later"} if kind == "S" else {}),
        }
        expected = {"M": {"reason": "other"}, "F": {"class": "X"}}.get(kind)
        if kind != "-":
            project.case(f"case-{number}", expected=expected, **meta)
        if kind != "E":
            reply = r"{\"class\": \"BUG\", \"reason\": \"r\"}"
            lines.append(f'{{"id": "triage/classify/case-{number}", "reply": "{reply}"}}')
    project.write("replies.jsonl", "\n".join(lines))
    return run("evals", "--model", "replies:replies.jsonl", *flags)


@pytest.mark.parametrize(
    ("script", "flags", "code"),
    [
        ("PPPPF", "--min-pass-rate 0.8", 0),
        ("PPPFF", "--min-pass-rate 0.8", 1),
        ("PPPPE", "--min-pass-rate 0.8", 0),
        ("PPPEE", "--min-pass-rate 0.8", 3),
        ("PPPPFE", "--min-pass-rate 0.8", 1),
        ("PPPPFS", "--min-pass-rate 0.8", 0),
        ("PPPPf", "--min-pass-rate 0", 1),
        ("PPPPe", "--min-pass-rate 0", 3),
        ("PM", "", 3),
        ("PM", "--allow-manual", 0),
        ("PME", "--allow-manual", 3),
        ("PMF", "--allow-manual", 1),
        ("PM", "--allow-manual --min-pass-rate 0.9", 3),
        ("PE", "--allow-stale", 3),
    ],
)
def test_rates_and_allowances(project, script, flags, code):
    assert play(project, script, *flags.split(), "--out", "run.jsonl").code == code
    assert run("report", "run.jsonl", *flags.split()).code == code


@pytest.mark.parametrize(
    ("before", "now", "flags", "code", "said"),
    [
        ("PF", "PF", "", 0, "Failed in the baseline too"),
        ("PF", "PP", "", 0, "Fixed since the baseline"),
        ("FP", "PF", "", 1, "Regressed since the baseline"),
        ("P-", "PF", "", 1, "New, and failed"),
        ("PE", "PF", "", 1, "Failed, with no verdict in the baseline"),
        ("PF", "PE", "", 3, "Cases ended in ERROR or MANUAL, and so may hide a regression"),
        ("PP", "PM", "", 3, "Cases ended in ERROR or MANUAL, and so may hide a regression"),
        ("Pf", "Pf", "", 1, "Critical, and failed"),
        ("PF", "P-", "", 1, "Removed since the baseline (--allow-removed accepts this)"),
        ("PP", "PS", "", 1, "Newly skipped since the baseline (--allow-removed accepts this)"),
        ("PP", "P-", "--allow-removed", 0, "Removed since the baseline"),
        (
            "pp",
            "pP",
            "--tag critical",
            1,
            "Removed since the baseline (--allow-removed accepts this)",
        ),
        ("PF", "PF", "--min-pass-rate 0.9", 1, "Failed in the baseline too"),
    ],
)
def test_against_a_baseline(project, before, now, flags, code, said):
    play(project, before, "--out", "base.jsonl")
    result = play(project, now, "--baseline", "base.jsonl", *flags.split())
    assert result.code == code
    assert f"{said}:\n  triage/classify/case-2\n" in result.out


def test_a_case_outside_the_filter_or_skipped_all_along_is_not_removed(project):
    play(project, "pPs", "--out", "base.jsonl")
    assert play(project, "pPs", "--baseline", "base.jsonl", "--tag", "critical").code == 0


@pytest.mark.parametrize(
    "flags", ["--model openai:m --baseline absent.jsonl", "--min-pass-rate 0.5", "--junit j.xml"]
)
def test_a_gate_that_cannot_be_applied_is_refused_before_any_call(project, server, flags):
    project.case()
    assert (run("evals", *flags.split()).code, server.calls) == (2, [])


def test_a_run_cannot_become_its_own_baseline(project, server):
    project.case()
    run("evals", "--model", "openai:m", "--out", "log")
    result = run("evals", "--model", "openai:m", "--out", "log", "--baseline", "log")
    assert (result.code, len(server.calls)) == (2, 1)


@pytest.mark.parametrize("gate", [(), ("--min-pass-rate", 0)])
def test_a_critical_case_is_never_left_manual(project, gate):
    project.case(expected={"reason": "a"}, tags=["Critical"])
    result = run("evals", "--model", project.replies({"reason": "b"}), "--allow-manual", *gate)
    assert result.code == 3
    assert "Critical cases ended in ERROR or MANUAL" in result.out


def test_errors_among_the_repeats_of_a_passing_case_are_shown(project):
    project.case()
    result = run("evals", "--model", project.replies({"class": "BUG"}), "--repeat", 2, "--need", 1)
    assert "passed 1 of 2 repeats (1 errored)" in result.out
    assert "has no reply for repeat 2" in result.out
