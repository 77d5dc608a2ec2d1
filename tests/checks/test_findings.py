import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skill_evals.checks.document_review.assignment import one_to_one
from skill_evals.checks.document_review.document import Document
from skill_evals.checks.document_review.inventory import Anchor, Decoy, ExpectedIssue, Inventory
from skill_evals.checks.document_review.issues import read_issues
from skill_evals.checks.document_review.scoring import Scoring
from support.project import run
from support.reviews import CASE, DATASET, DECOY, DOC, FOLDER, edit, inventory, report
from support.server import failure, verdict
from support.suites import rules_broken

RUN = (DATASET, "--model", "openai:m")
BOTH = {"expected_issues": [CASE, FOLDER], "decoys": [DECOY]}


def graded(server, *issues, flags=()):
    server.answer = lambda call: json.dumps({"result": {"issues": issues}})
    return run(*RUN, *flags)


def metrics(result):
    found = json.loads(result.out)["arms"][0]["metrics"]["terms/records"]
    return {name: each["value"] for name, each in found.items()}


@pytest.mark.parametrize(
    ("issues", "said"),
    [
        ([report(CASE), report(FOLDER, 6, title="An inconsistent term: folder")], None),
        ([report(CASE, 3, end_line=5), report(FOLDER, description="x")], None),
        ([report(CASE, description="Also “a DIRECTORY  holds files”.")], None),
        ([report(CASE)], 'missed: Inconsistent Term at "A directory holds files" on line 6'),
        ([report(CASE, severity="high"), report(FOLDER)], 'its severity is "high", not "low"'),
        ([report(CASE, title="Inconsistent Terms"), report(FOLDER)], "its title is"),
        ([report(CASE), report(FOLDER), report(FOLDER, description="Again.")], "not expected"),
        ([report(CASE, description="It is “small”"), report(FOLDER)], "which is sound: quoted"),
        ([report(CASE, 1, end_line=6)], "missed"),
        ([report(CASE, quote=DOC)], "missed"),
        ([report(CASE, quote=DOC.removeprefix("# Guide"))], "missed"),
    ],
)
def test_what_passes(project, server, issues, said):
    inventory(project, BOTH)
    result = graded(server, *issues)
    assert (result.verdict, (said or "recall 1.00 (2 of 2)") in result.out) == (
        "FAIL" if said else "PASS",
        True,
    )


@pytest.mark.parametrize(
    ("grading", "issues", "recall", "precision"),
    [
        ({}, [report(CASE, description=FOLDER["anchor"])], 1, 1),
        ({"pairing": "one_to_one"}, [report(CASE, description=FOLDER["anchor"])], 0.5, 1),
        ({}, [report(CASE), report(CASE, 4)], 0.5, 0.5),
        ({"pairing": "several_per_expected"}, [report(CASE), report(CASE, 4)], 0.5, 1),
        ({}, [report(CASE, 4, title="Other")], 0, 0),
        ({"pair_on_location": True}, [report(CASE, 4, title="Other")], 0.5, 1),
        ({}, [], 0, None),
    ],
)
def test_pairing(project, server, grading, issues, recall, precision):
    inventory(project, BOTH, **grading)
    found = metrics(graded(server, *issues, flags=["--json"]))
    assert (found["recall"], found["precision"]) == (recall, precision)
    assert found["f0_5"] == pytest.approx(
        1.25 * precision * recall / (0.25 * precision + recall) if recall else 0
    )
    assert "edit_presence" not in found


def test_reports_on_clean_documents_and_dead_replies_reach_the_pooled_counts(project, server):
    inventory(
        project,
        {"expected_issues": [CASE]},
        {},
        {"input": "Dead.", "expected_issues": [{"title": "T"}]},
    )
    server.answer = lambda c: (
        failure(400, "") if "Dead" in c.user else json.dumps({"issues": [report(CASE)]})
    )
    found = metrics(run(*RUN, "--json"))
    assert (found["recall"], found["precision"], found["clean_document_untouched"]) == (0.5, 0.5, 0)


@pytest.mark.parametrize(
    "reply", ["Looks fine.", "{}", '{"issues": null}', '{"result": "ok"}', '{"issues": ["x"]}']
)
def test_no_list_is_no_clean_document(project, server, reply):
    inventory(project, {})
    server.answer = lambda call: reply
    assert run(*RUN).verdict == "FAIL"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (edit("the department", "the Department"), None),
        ({}, "it has no edit"),
        (edit("the department", "the department"), "it has no edit"),
        (edit("the department", "a department"), 'lacks "the Department moved"'),
        (edit("A directory", "the Department moved"), "found nowhere on its line"),
        (edit("In 2024 the department", "Then the Department"), "its edit loses 2024"),
        (edit("department moved, as planned", "Department moved,"), "leaves stray punctuation"),
        (edit("department moved", "Department moved house"), 'has "house"'),
    ],
)
def test_edits(project, server, change, said):
    wanted = {
        "must_include": ["the Department moved"],
        "must_not_include": ["house", "the department"],
    }
    inventory(project, {"expected_issues": [CASE | {"edit_expected": True, "edit": wanted}]})
    result = graded(server, report(CASE, **change))
    assert (result.verdict, (said or "edit_phrases 1.00") in result.out) == (
        "FAIL" if said else "PASS",
        True,
    )


def test_thresholds_replace_the_rule_only_where_they_measure_something(project, server):
    inventory(project, BOTH, {}, thresholds={"recall": 0.5})
    assert graded(server, report(CASE)).verdicts == ["PASS", "FAIL"]
    assert "recall: expected at least 0.5, got 0.00" in graded(server).out
    inventory(project, BOTH, thresholds={"recal": 0.5})
    assert 'Did you mean "recall"?' in run(*RUN).err


def test_judged_criteria(project, server):
    criterion = {
        "id": "meaning",
        "criterion": "It keeps the meaning.",
        "on": "edit",
        "passage": True,
        "rationale": True,
    }
    inventory(
        project, {"expected_issues": [CASE | {"rationale": "A proper name."}]}, criteria=[criterion]
    )
    reply = json.dumps({"issues": [report(CASE, **edit("the department", "the Department"))]})
    server.answer = lambda call: verdict(call, False) if call.model == "j" else reply
    assert run(*RUN).verdict == "MANUAL"
    result = run(*RUN, "--judge", "openai:j", "--out", "log")
    assert (result.verdict, "meaning 0.00 (0 of 1)" in result.out) == ("FAIL", True)
    [check] = server.calls[-1].checks
    assert all(text in check["criterion"] for text in ("12 staff", "A proper name."))
    run("label", "log", stdin="y\n")
    assert "Disagreements: 1" in run("calibrate", "log").out


def test_compare_shows_which_metric_moved(project, server):
    inventory(project, BOTH)
    graded(server, report(CASE), flags=["--out", "a"])
    graded(server, report(CASE), report(FOLDER), flags=["--out", "b"])
    out = run("compare", "a", "b").out
    assert ("recall: 0.50 (1 of 2) -> 1.00 (2 of 2)" in out, "precision:" in out) == (True, False)


@pytest.mark.parametrize(
    ("record", "said"),
    [
        ({"expected_issues": [{"anchor": "the department"}]}, "is on line 3 and 4"),
        ({"expected_issues": [{"anchor": "the department", "line": 6}]}, "Give the right `line`"),
        ({"decoys": [{"anchor": "absent", "reason": "r"}]}, "is on no one line"),
        ({"expected_issues": [{"severity": "low"}]}, "needs a title or an anchor"),
        ({"expected_isues": []}, 'Did you mean "expected_issues"?'),
        ({"input": "docs/guide.md"}, "write file://docs/guide.md"),
        ({"input": "A line.\nexpected_issues:\n  - title: a\n"}, "Indent it less"),
        ({"input": "file://absent.md"}, "is not in this folder"),
        ({"input": "file://../../../../secret"}, "leads outside the project"),
    ],
)
def test_a_broken_record(project, record, said):
    project.write("../secret", "x")
    inventory(project, record)
    result = run(DATASET)
    assert (result.code, said in result.err) == (2, True)


def test_an_input_from_a_file_however_it_is_saved(project):
    inventory(project, BOTH, BOTH | {"input": "file://docs/a.md"})
    project.write("docs/a.md", "\ufeff" + DOC.replace("\n", "\r\n"))
    first, second = (
        json.loads(line) for line in run(DATASET, "--format", "jsonl").out.splitlines()
    )
    assert first["prompt_sha256"] == second["prompt_sha256"]


def test_lint_and_mutate(project):
    inventory(project, BOTH, {"input": "Fine.\n\nAll fine.\n"})
    assert (rules_broken("evals/terms"), run("mutate", "evals/terms").code) == (set(), 0)
    inventory(
        project,
        {"expected_issues": [CASE | {"edit": {"must_include": ["moved"]}}]},
        thresholds={"recall": 1},
    )
    project.edit("skills/terms/SKILL.md", "edits: true", "edits: false")
    assert rules_broken("evals/terms") == {
        "no-clean-document",
        "no-decoys",
        "edit-already-met",
        "unasked-edit",
    }
    assert "SURVIVED   flags-everything" in run("mutate", "evals/terms").out


ANCHORS = [Anchor("the department moved", 4, (67, 87)), Anchor("as planned", 4, (89, 99))]
REPORTS = st.fixed_dictionaries(
    {
        "title": st.sampled_from(["A", "B"]),
        "severity": st.sampled_from(["low", "high"]),
        "quote": st.sampled_from(["", "the department moved", "moved, as planned", "12 staff"]),
        "start_line": st.sampled_from([None, 3, 4, 6]),
    }
)


@given(
    st.lists(REPORTS, max_size=5),
    st.sampled_from(["shared", "one_to_one", "several_per_expected"]),
    st.randoms(),
)
def test_the_order_of_reports_never_changes_a_score(reports, pairing, random):
    expected = (
        ExpectedIssue(ANCHORS[0], title="A", severity="low"),
        ExpectedIssue(ANCHORS[1], title="A"),
        ExpectedIssue(None, title="B", required=False),
    )
    records = Inventory(Document(DOC), expected, (Decoy(Anchor("12 staff", 3, (28, 36)), "r"),))
    counts = [
        Scoring(records, read_issues({"issues": order}), pairing).counts
        for order in (reports, random.sample(reports, len(reports)))
    ]
    assert counts[0] == counts[1]


@given(
    st.integers(1, 4).flatmap(
        lambda n: st.lists(
            st.tuples(
                st.booleans(), st.lists(st.none() | st.integers(0, 5), min_size=n, max_size=n)
            ),
            min_size=1,
            max_size=3,
        )
    )
)
def test_one_to_one_matches_brute_force(rows):
    required, costs = zip(*rows, strict=True)

    def merit(pairs):
        return (
            sum(required[r] for r in pairs),
            len(pairs),
            -sum(costs[r][c] for r, c in pairs.items()),
        )

    choices = permutations([*range(len(costs[0])), *[None] * len(costs)], len(costs))
    every = (
        {r: c for r, c in enumerate(each) if c is not None and costs[r][c] is not None}
        for each in choices
    )
    found = one_to_one(costs, required)
    assert (merit(found), len(set(found.values()))) == (max(map(merit, every)), len(found))


@pytest.mark.parametrize("heading", ["", "# Steps\n\n"])
def test_a_copy_of_the_only_paragraph_is_no_quote(project, server, heading):
    steps = "1. Open **port** 80.\n2. Wait a while.\n3. Stop."
    vague = {"title": "Vague", "anchor": "a while"}
    inventory(project, {"input": heading + steps, "expected_issues": [vague]})
    assert graded(server, {"title": "Vague", "quote": steps}).verdict == "FAIL"
    assert graded(server, {"title": "Vague", "quote": "Wait a while."}).verdict == "PASS"


@pytest.mark.parametrize(("copied", "verdict"), [(3, "PASS"), (9, "FAIL")])
def test_a_copy_of_nearly_all_is_no_quote(project, server, copied, verdict):
    steps = [f"Step {n} takes {'a while' if n == 2 else 'an hour'}." for n in range(10)]
    vague = {"title": "Vague", "anchor": "a while"}
    inventory(project, {"input": "\n\n".join(steps), "expected_issues": [vague]})
    quote = "\n\n".join(steps[:copied])
    assert graded(server, {"title": "Vague", "quote": quote}).verdict == verdict


def test_a_part_of_a_decoy_flags_it(project, server):
    inventory(project, BOTH)
    done = graded(server, report(CASE), report(FOLDER), {"title": "T", "quote": 'is "small"'})
    assert "flagged a decoy" in done.out


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ('I am sorry, I cannot review this. {"issues": []}', "FAIL"),
        ('{"result": {"issues": []}, "error": "rate limited"}', "FAIL"),
        ('{"issues": [], "findings": [{"quote": "a"}]}', "FAIL"),
        ('{"issues": []}\nI am sorry, I cannot review this.', "FAIL"),
        ('{"issues": [], "note": "I am sorry, I cannot review this."}', "FAIL"),
        ('{"issues": [], "status": "error"}', "FAIL"),
        ('{"issues": [], "truncated": true}', "FAIL"),
        ('{"issues": [], "issue_count": 2}', "FAIL"),
        ('{"issues": [], "issue_count": 0}', "PASS"),
        ('{"issues": [], "review_complete": false}', "FAIL"),
        ('{"issues": [], "truncated": false, "complete": true}', "PASS"),
        ('I could not read the document.\n{"issues": []}', "FAIL"),
        ('I cannot find the document.\n{"issues": []}', "FAIL"),
        ('I was unable to find vague steps.\n{"issues": []}\n---', "PASS"),
        ('{"issues": [], "notes": "N/A", "error": "none"}', "PASS"),
        ('No document was provided.\n{"issues": []}', "FAIL"),
        ('I do not see any issue in the document.\n{"issues": []}', "PASS"),
        ('{"issues": [], "problems": ["Two names."]}', "FAIL"),
        ('{"issues": [], "status": "ok", "note": "I cannot find any issue."}', "PASS"),
        ('I cannot find any issue.\n```json\n{"issues": []}\n```', "PASS"),
        ('```\n{"issues": []}\n```', "PASS"),
    ],
)
def test_an_empty_list_is_not_always_a_clean_document(project, server, reply, outcome):
    inventory(project, {})
    server.answer = lambda call: reply
    assert run(*RUN).verdict == outcome


@pytest.mark.parametrize(
    ("expected", "reported", "outcome"),
    [
        ({"line": 6}, {"start_line": 3}, "FAIL"),
        ({"line": 6}, {"start_line": 6}, "PASS"),
        ({"line": 6}, {"quote": "A directory"}, "PASS"),
        ({"anchor": "an owner"}, {"quote": "Each", "description": "Human ownership"}, "FAIL"),
        ({"anchor": "direct"}, {"quote": "A directory"}, "PASS"),
        ({"anchor": "files", "edit_expected": True}, edit("files", "files"), "FAIL"),
    ],
)
def test_a_report_must_be_on_the_passage(project, server, expected, reported, outcome):
    title = {"title": "Inconsistent Term"}
    inventory(project, {"expected_issues": [title | expected]})
    assert graded(server, title | reported).verdict == outcome


def test_a_steps_schema_beside_an_inventory_is_named(project, server):
    inventory(project, {})
    project.write(f"{DATASET.rpartition('/')[0]}/output-schema.json", {"required": ["summary"]})
    assert "output-schema.json: It is not read" in graded(server).err


@pytest.mark.parametrize(
    ("key", "counts"), [("suggestions", True), ("dismissed_issues", False), ("strengths", False)]
)
def test_reports_in_a_further_list_count_too(project, server, key, counts):
    inventory(project, BOTH)
    more = [{"title": "T", "quote": 'is "small"'}]
    reply = {"issues": [report(CASE), report(FOLDER)], key: more}
    server.answer = lambda call: json.dumps(reply)
    assert ("flagged a decoy" in run(*RUN).out) == counts
