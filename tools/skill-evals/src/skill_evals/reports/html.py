"""The HTML report: one file that loads nothing else.

The grid is in the page. The evidence behind it is JSON, which the script shows one case at a time
and only ever as text.
"""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from skill_evals.analysis.arms import ArmResults, arms_of, percent
from skill_evals.analysis.comparison import Comparison, comparisons_in, difference_text, points
from skill_evals.analysis.decision import Decision
from skill_evals.core.formatting import one_line, visible
from skill_evals.core.model import Role
from skill_evals.core.verdicts import Verdict
from skill_evals.reports.comparison_text import p_text
from skill_evals.reports.work import reply_parts, system_prompt
from skill_evals.runlog.run import Result, Run, Trial

MARK = '<meta name="generator" content="skill-eval">'
ASSETS = Path(__file__).parent / "page"


def of_run(run: Run, decision: Decision) -> str:
    return _page(arms_of(run), comparisons_in(run), decision=decision, gate_lines=[])


def of_comparisons(comparisons: Sequence[Comparison], gate_lines: Sequence[str]) -> str:
    arms = dict.fromkeys(arm for each in comparisons for arm in (each.first, each.second))
    return _page(list(arms), comparisons, decision=None, gate_lines=gate_lines)


def render(template: str, **values: Any) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        line=one_line, percent=percent, points=points, difference=difference_text, p=p_text
    )
    return environment.get_template(template).render(**values)


def _page(arms: Sequence[ArmResults], comparisons: Sequence[Comparison], **values: Any) -> str:
    ids = list(dict.fromkeys(case_id for arm in arms for case_id in arm.results))
    rows = [[arm.results.get(case_id) for arm in arms] for case_id in ids]
    cases = [next(result.case for result in row if result) for row in rows]
    texts: dict[str, int] = {}
    evidence = [[result and _evidence(result, texts) for result in row] for row in rows]
    script = (ASSETS / "report.js").read_text(encoding="utf-8")
    return render(
        "report.html",
        arms=arms,
        comparisons=comparisons,
        rows=list(zip(cases, rows, strict=True)),
        row_of={case_id: index for index, case_id in enumerate(ids)},
        flipped={pair.id for comparison in comparisons for pair in comparison.flipped},
        tags=sorted({tag for case in cases for tag in case.tags}),
        verdicts=list(Verdict),
        data={
            "arms": [one_line(arm.name) for arm in arms],
            "ids": list(map(one_line, ids)),
            "texts": list(map(visible, texts)),
            "results": evidence,
        },
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )


def _evidence(result: Result, texts: dict[str, int]) -> dict[str, Any]:
    """Prompts are stored once, in `texts`, since steps and arms share them."""
    return {
        "verdict": result.verdict,
        "skip": visible(result.case.skip or ""),
        "system": texts.setdefault(system_prompt(result), len(texts)),
        "user": texts.setdefault(result.case.user, len(texts)),
        "trials": list(map(_trial, result.trials)),
    }


def _trial(trial: Trial) -> dict[str, Any]:
    reply = trial.reply
    facts = list(trial.grade.notes)
    if reply and reply.seconds is not None:
        facts.append(f"{reply.seconds:.1f} s")
    if reply and (usage := reply.usage):
        facts.append(f"{usage.prompt_tokens:,} tokens in, {usage.output_tokens:,} out")
    if reply and reply.replayed:
        facts.append("replayed")
    return {
        "verdict": trial.grade.verdict,
        "facts": " · ".join(map(visible, facts)),
        "checks": [
            [each.status, *map(visible, (each.name, each.expected, each.actual, each.note))]
            for each in trial.grade.outcomes
        ],
        "reply": visible(reply.text) if reply else None,
        "work": [list(map(visible, part)) for part in reply_parts(reply)],
        "judge": [visible(each.reply.text) for each in trial.replies if each.role is Role.JUDGE],
    }
