"""`make demo` tells a story, and each part of it must be what the recordings show."""

import re
import subprocess
import sys

from support.project import REPO


def test_the_story_is_true(tmp_path):
    argv = [sys.executable, REPO / "tools/skill-evals/scripts/demo.py"]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    fails, why, edited, compared, scenario, models = re.split(r"\n\n\d\. ", done.stdout)[1:]
    assert "7 passed, 9 failed" in fails
    assert ("Label: pinned" in why, "The issue is not important" in why) == (True, True)
    assert ("11 passed" in edited, "FAIL    stale-issues/decide/case-2-token" in edited) == (
        True,
        True,
    )
    assert ("Flipped: 6 of 16" in compared, "Verdict: inconclusive" in compared) == (True, True)
    assert ("\nPASS " in scenario, "Turn 2" in scenario) == (True, True)
    assert "Comparing smollm3-3b (first) with smollm2-1.7b (second)" in models
    assert "0 errored" in models
    assert "case-4-roadmap" in (tmp_path / ".skill-eval/demo.html").read_text("utf-8")
