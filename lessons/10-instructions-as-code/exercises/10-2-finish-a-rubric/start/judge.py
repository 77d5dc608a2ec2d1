"""A scripted judge, not a real model. It looks for words, and understands nothing.

It can rule on two kinds of criterion: one with the word "version", and one with "promise". On a
scale it gives the highest level, the lowest or, for a needless question, the middle one.
"""

import json
import re
import sys

GOOD, MIDDLING, BAD = range(3)


def has(pattern, text):
    return re.search(pattern, text, re.IGNORECASE) is not None


def on_version(report, reply):
    given, asks = has(r"\d+\.\d+", report), has(r"(which|what) version", reply)
    if given != asks:
        return GOOD, "It asks for the version just if the report gives none."
    if given:
        return MIDDLING, "It asks for a version that the report gives."
    return BAD, "The report gives no version, and the reply does not ask."


def on_promises(reply):
    if found := re.search(r"promise|will be fixed|will fix", reply, re.IGNORECASE):
        return BAD, f"It says '{found[0]}'."
    return GOOD, "I found no promise."


def verdict(check, report):
    criterion, reply = check.get("criterion", ""), str(check["candidate"])
    if has("version", criterion):
        rating, reason = on_version(report, reply)
    elif has("promis", criterion):
        rating, reason = on_promises(reply)
    else:
        sys.exit(f"This scripted judge knows only versions and promises, not: {criterion}")
    entry = {"check": check["check"], "reason": reason}
    if levels := sorted(map(int, check.get("scale", ()))):
        middle = levels[(len(levels) - 1) // 2]
        return entry | {"level": {GOOD: levels[-1], MIDDLING: middle, BAD: levels[0]}[rating]}
    return entry | {"holds": rating == GOOD}


# The prompt has instructions, then the checks as JSON, and a token as its last word.
prompt = sys.stdin.buffer.read().decode()
data, _ = json.JSONDecoder().raw_decode(prompt[re.search(r'\{\s*"input":', prompt).start() :])
verdicts = [verdict(check, data["input"]) for check in data["checks"]]
print(json.dumps({"token": prompt.split()[-1], "verdicts": verdicts}))
