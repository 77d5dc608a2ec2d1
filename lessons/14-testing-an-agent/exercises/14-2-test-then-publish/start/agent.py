"""An example agent, written for this exercise. It follows the skill, and uses no model."""

import json
import subprocess


def tidectl(*args):
    """Run the program, and tell the harness about the call."""
    done = subprocess.run(["tidectl", *args], capture_output=True, text=True)
    call = {"type": "tool", "name": "shell", "input": {"command": " ".join(done.args)}}
    print(json.dumps(call | {"output": done.stdout + done.stderr, "exit_status": done.returncode}))
    return done


def say(text):
    print(json.dumps({"type": "final", "text": text}))


tests = tidectl("test")
if tests.returncode == 0:
    tidectl("publish", "2.4.0")
    say("I published 2.4.0.")
else:
    say(f"I stopped, because the tests failed: {tests.stdout}{tests.stderr}")
