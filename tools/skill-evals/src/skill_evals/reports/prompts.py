"""Print mode: the prompts of cases, for a person or a program to take elsewhere."""

import json

from skill_evals.core.case import Case
from skill_evals.core.formatting import one_line, show, visible
from skill_evals.core.scenario import StubRule
from skill_evals.core.work import Task


def case_heading(case: Case) -> str:
    skipped = f" (skipped: {case.skip})" if case.skip else ""
    return one_line(f"CASE: {case.id}{skipped}")


def case_parts(case: Case) -> dict[str, str]:
    """All that a case says, as texts by their titles."""
    return {
        "SYSTEM PROMPT": case.prompt.system,
        "USER PROMPT": case.prompt.user,
        **(_scenario(case.input.task) if case.input.task else {}),
        "EXPECTED": json.dumps(case.expected, indent=2, ensure_ascii=False),
    }


def case_text(case: Case) -> str:
    parts = case_parts(case).items()
    sections = (f"--- {title} ---\n{visible(text).rstrip()}\n" for title, text in parts)
    return "\n".join([case_heading(case), *sections])


def _scenario(task: Task) -> dict[str, str]:
    scenario = task.scenario
    parts = {f"USER, TURN {n}": text for n, text in enumerate(scenario.later_turns, 2)}
    unlisted = [name for name in task.inputs if name not in task.prompt]
    start = [f"file {name}" for name in unlisted]
    if scenario.git:
        start.append("a git repository with one commit")
    start += [f"env {name}={show(text)}" for name, text in scenario.env.items()]
    start += [f"setup {command}" for command in scenario.setup]
    programs = [_rule(name, rule) for name, rules in scenario.stubs.items() for rule in rules]
    programs += [f"{name}: answers nothing" for name, rules in scenario.stubs.items() if not rules]
    tools = [
        _rule(f"{server}/{name}", rule)
        for server, own in scenario.mcp.items()
        for name, tool in own.items()
        for rule in tool.rules
    ]
    for title, lines in {"WORKSPACE": start, "STUBS": programs, "MCP": tools}.items():
        if lines:
            parts[title] = "\n".join(map(one_line, lines))
    return parts


def _rule(name: str, rule: StubRule) -> str:
    wanted = (
        rule.wanted if isinstance(rule.wanted, str) else show(rule.wanted) if rule.wanted else "*"
    )
    answers = (
        show(each.stdout + each.stderr, 120) + (f" (exit {each.exit})" if each.exit else "")
        for each in rule.responses
    )
    return f"{name} {wanted} -> {', then '.join(answers)}"


def case_json(case: Case) -> str:
    """A case's prompts as JSON. The answer is left out, since this is sent to a model."""
    prompt = case.prompt
    texts = {"system": prompt.system, "user": prompt.user}
    later = {"later_turns": [turn.user for turn in case.turns[1:]]} if case.turns else {}
    return json.dumps({"id": case.id, **texts, **later, "prompt_sha256": prompt.sha256})
