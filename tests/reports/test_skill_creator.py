"""The export, held to what skill-creator's viewer reads."""

import json

from support.agents import on_agent, tasks
from support.project import run

WRITES_FILES = """
Path("docs").mkdir()
for name in ("docs/a.md", "docs__a.md", "final-text.md", "transcript.md"):
    Path(name).write_text(name)
final()
"""


def test_the_viewer_finds_every_prompt_and_file_and_no_null(project):
    checks = {"expectations": ["It is kind."]}
    tasks(project, {"id": 7, **checks}, {"id": "named", **checks})
    on_agent(project, WRITES_FILES, "--out", "log")
    run("report", "log", "--skill-creator", "viewer")
    arm = "viewer/iteration-1/eval-7/with_skill"

    about = json.loads(project.read(f"{arm}/eval_metadata.json"))
    assert about == {"eval_id": "7", "prompt": "Do case-1."}
    outputs = (project.root / arm / "run-1/outputs").iterdir()
    assert {path.name: path.read_text() for path in outputs} == {
        "final-text.md": "Done.",
        "_final-text.md": "final-text.md",
        "_transcript.md": "transcript.md",
        "docs__a.md": "docs__a.md",
        "_docs__a.md": "docs/a.md",
    }
    timing = json.loads(project.read(f"{arm}/run-1/timing.json"))
    assert timing.keys() == {"duration_ms", "total_duration_seconds"}
    benchmark = project.read("viewer/iteration-1/benchmark.json")
    assert "null" not in benchmark
    assert list(json.loads(benchmark)["run_summary"]["with_skill"]) == ["pass_rate", "time_seconds"]


def test_timing_has_the_tokens_where_they_are_known(project, server):
    tasks(project, {"id": 7, "expectations": ["It is kind."]})
    run("skills", "--model", "openai:m", "--out", "log")
    run("report", "log", "--skill-creator", "viewer")
    timing = json.loads(project.read("viewer/iteration-1/eval-7/with_skill/run-1/timing.json"))
    assert timing["total_tokens"] == 110
