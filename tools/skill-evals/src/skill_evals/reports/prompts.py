"""Print mode: the prompts of cases, for a person or a program to take elsewhere."""

import json

from skill_evals.core.case import Case
from skill_evals.core.formatting import one_line, visible


def case_heading(case: Case) -> str:
    skipped = f" (skipped: {case.skip})" if case.skip else ""
    return one_line(f"CASE: {case.id}{skipped}")


def case_text(case: Case) -> str:
    parts = {
        "SYSTEM PROMPT": case.prompt.system,
        "USER PROMPT": case.prompt.user,
        "EXPECTED": json.dumps(case.expected, indent=2, ensure_ascii=False),
    }
    sections = (f"--- {title} ---\n{visible(text).rstrip()}\n" for title, text in parts.items())
    return "\n".join([case_heading(case), *sections])


def case_json(case: Case) -> str:
    """A case's prompts as JSON. The answer is left out, since this is sent to a model."""
    prompt = case.prompt
    texts = {"system": prompt.system, "user": prompt.user}
    return json.dumps({"id": case.id, **texts, "prompt_sha256": prompt.sha256})
