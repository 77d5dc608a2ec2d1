"""A step with a rubric, a model that says how good its reply is, and a judge that believes it."""

import re

import yaml

from support.server import verdict

SCALE = {0: "Wrong.", 1: "Partly right.", 2: "Right."}
FAITHFUL = {"id": "faithful", "status": "approved", "check": "judge", "criterion": "It is true."}
RUN = ("evals", "--model", "openai:m", "--judge", "openai:j")


def rubric(project, *criteria, **top):
    criteria = [FAITHFUL | each for each in criteria or [{"scale": SCALE}]]
    project.step_file("rubric.yaml", yaml.safe_dump({**top, "criteria": criteria}))


def level_in(check):
    level = int(re.search(r"level (\d)", str(check["candidate"]))[1])
    return level if "scale" in check else level == 2


def scripted(server, levels, judge=level_in):
    """`levels` has a digit a case."""

    def answer(call):
        if call.model == "j":
            return verdict(call, judge)
        return f"Reply {call.number} is of level {levels[call.number - 1]}."

    server.answer = answer


def scored_suite(project, server, levels, **top):
    rubric(project, **top)
    project.cases(len(levels), expected={})
    scripted(server, levels)
