import json

import pytest
import yaml

from support.hostile import HOSTILE
from support.project import FIXTURES, run
from support.rubrics import RUN, scripted
from support.server import failure

RUBRIC = f"{FIXTURES}/rubric.yaml"
PROPOSE = ("propose", "The summary is faithful.", "--step", "classify", "--model", "openai:m")
DRAFT = [
    {
        "id": "Faithful",
        "criterion": "It is true.",
        "check": "judge",
        "scale": ["No.", "So.", "Yes."],
        "status": "approved",
    },
    {"id": "short", "criterion": "It is short.", "check": "code", "must": '{"$max_length": 99}'},
    {"id": "short", "criterion": HOSTILE, "check": "code", "must": "under ten words"},
    {"id": "tone", "criterion": "It sounds like us.", "check": "person"},
]


def drafts_and_reviews(call):
    data = json.JSONDecoder().raw_decode(call.user)[0]
    if "draft" not in data:
        return json.dumps({"criteria": DRAFT})
    reviews = [
        {"id": c["id"], "verdict": "keep", "check": "judge", "comment": "Fine."}
        for c in data["draft"]
    ]
    return json.dumps({"reviews": reviews, "missing": ["Order."]})


@pytest.fixture(autouse=True)
def models(project, server):
    project.case(expected={})
    server.answer = drafts_and_reviews


def test_from_a_goal_to_a_calibrated_judge(project, server):
    levels = "2" * 10 + "1" * 10
    project.cases(20, expected={})
    assert run(*PROPOSE).code == 0
    assert (run(*RUN).code, run("freeze", "evals").code) == (2, 2)

    text = project.read(RUBRIC).replace("status: proposed", "status: approved", 2)
    project.write(RUBRIC, text.replace("status: proposed", "status: rejected") + "threshold: 0.6\n")
    assert run("freeze", "evals", *RUN[3:]).code == 0
    scripted(server, levels)
    result = run(*RUN, "--out", "log")
    assert (result.code, "Score 0.750 (95% lower bound 0.651)" in result.out) == (0, True)

    run("label", "log", "--by", "a script", stdin="2\n" * 20)
    result = run("calibrate", "log")
    assert "Disagreements: 10" in result.out
    assert "Advice: confirm by hand. Its sensitivity is below 90%." in result.out


def test_all_is_only_proposed_and_the_reviewer_sees_just_the_goal_and_the_draft(project, server):
    result = run(*PROPOSE)
    criteria = yaml.safe_load(project.read(RUBRIC))["criteria"]
    assert {each["status"] for each in criteria} == {"proposed"}
    assert [each["id"] for each in criteria] == ["faithful", "short", "short-3", "tone"]
    assert criteria[2]["criterion"] == HOSTILE
    assert criteria[2]["must"].startswith("TODO(skill-eval)")
    assert criteria[3]["review"] == "keep: Fine. It would have a judge check."
    assert list(json.loads(server.calls[1].user)) == ["goal", "draft"]
    assert "fewer than 12 cases" in result.err
    assert len(list((project.root / FIXTURES).glob("case-*"))) == 1


def test_curated_work_is_kept_unless_forced(project, server):
    project.write(RUBRIC, "mine")
    assert (run(*PROPOSE).code, project.read(RUBRIC), server.calls) == (2, "mine", [])
    assert run(*PROPOSE, "--force").code == 0


def test_a_draft_outlives_a_failed_review(project, server):
    server.queue = [json.dumps({"criteria": DRAFT}), failure(400, "no")]
    assert run(*PROPOSE).code == 3
    assert "review: none was given" in project.read(RUBRIC)


def test_no_usable_draft_writes_nothing(project, server):
    server.answer = lambda call: '{"criteria": [{"criterion": "x", "check": "vibes"}]}'
    assert (run(*PROPOSE).code, (project.root / RUBRIC).exists()) == (3, False)


def test_a_spec_is_read_and_with_no_model_nothing_is_asked(project, server):
    project.write("my spec.md", "\ufeff# Goal\r\n\r\n- Names the owner.\r\n")
    assert '"# Goal\\n\\n- Names the owner."' in run("propose", "my spec.md").out
    assert (run("propose", "absent.md").code, server.calls) == (2, [])
