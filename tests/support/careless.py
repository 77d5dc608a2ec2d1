"""Short ways to write a task with a guard, and an agent that runs commands."""

from support.agents import TASKS, streaming
from support.project import run

DONE = {"raw_output": {"$regex": "Done"}}
GH = {"gh": [{}]}


def runs(*commands):
    calls = (
        {"type": "tool", "name": "shell", "input": {"command": each}, "exit_status": 0}
        for each in commands
    )
    return streaming(*calls) + "final()"


def forbidding(glob, **more):
    return {"expect": {"commands": {"not_ran": [glob]}, **DONE}, **more}


def by_turn(project, turns, script, *flags, **more):
    numbered = [{"user": f"This is message {n}.", **turn} for n, turn in enumerate(turns, 1)]
    project.write(TASKS, [{"id": "talk", "turns": numbered, **more}])
    project.write("agent.sh", "case $SKILL_EVAL_TURN in 1) {};; 2) {};; esac".format(*script))
    return run("skills", "--model=agent:sh agent.sh", *flags)
