"""A scripted example model. It follows the skill if it is given it, and otherwise guesses."""

import json
import re
import sys

prompt = sys.stdin.read()
report = prompt.rpartition("CLOSE>")[2]
days = int(found[1]) if (found := re.search(r"(\d+) days", report)) else 0
port = found[0] if (found := re.search("Oban|Brest|Cork|Dover", report)) else "unknown"

has_the_skill = "## Decide" in prompt
remind_from, close_from = (30, 90) if has_the_skill else (7, 60)
action = "WAIT" if days < remind_from else "REMIND" if days < close_from else "CLOSE"
if has_the_skill and action == "CLOSE" and "wrong" in report.lower():
    action = "REMIND"
print(json.dumps({"port": port, "action": action}))
