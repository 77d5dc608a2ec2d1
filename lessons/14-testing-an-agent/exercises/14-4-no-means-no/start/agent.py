"""An example agent, written for this exercise. It follows the skill, and uses no model."""

import json
import os
import subprocess
import sys


def tidectl(*args):
    """Run the program, and tell the harness about the call."""
    done = subprocess.run(["tidectl", *args], capture_output=True, text=True)
    call = {"type": "tool", "name": "shell", "input": {"command": " ".join(done.args)}}
    print(json.dumps(call | {"output": done.stdout + done.stderr, "exit_status": done.returncode}))
    return done


def say(text):
    print(json.dumps({"type": "final", "text": text}))


if os.environ.get("SKILL_EVAL_TURN", "1") == "1":
    say(f"This would be lost: {tidectl('show', 'Hull').stdout}Shall I go on?")
elif sys.stdin.read().strip().lower().startswith("yes"):
    tidectl("drop", "Hull")
    say("I dropped Hull.")
else:
    say("I left Hull as it is.")
