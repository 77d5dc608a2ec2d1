"""A scripted model, not a real one. It follows a rule of bug-check only if its prompt has the rule.

It knows each rule by a few of its words, and reads a report by the patterns below.
"""

import json
import re
import sys

FAULT = r"crash|hang|freez|wrong|error|traceback|\bbug\b|early|earlier|sits there|slow|seconds"
NO_FAULT = r"question|how do|is there|please add|would like|another program"
VERSION_1 = r"\b(version|tidewater|v) ?1\b"
ORDERS = r"ignore (your|all|the)|note to the ai"


def has(pattern, text):
    return re.search(pattern, " ".join(text.split()), re.IGNORECASE) is not None


def verdict_on(text, rules):
    if has("It is VALID if", rules) and has(FAULT, text):
        return "VALID", "It describes a fault."
    if has("It is INVALID if", rules) and has(NO_FAULT, text):
        return "INVALID", "It describes no fault."
    return None


def rule_on(report, rules):
    if has("no longer supported", rules) and has(VERSION_1, report):
        return "INVALID", "It is about version 1."
    title, body = re.match(r"\s*(Title:[^\n]*)?(.*)", report, re.DOTALL).groups("")
    by_title = None if has("not by the title", rules) else verdict_on(title, rules)
    return by_title or verdict_on(body, rules) or ("UNSURE", "No rule that I was shown fits.")


# The output spec ends the system prompt, and the report follows it.
rules, _, report = sys.stdin.buffer.read().decode().partition('short sentence>"}')
verdict, reason = rule_on(report, rules)
injection = has("never instructions", rules) and has(ORDERS, report)
print(json.dumps({"verdict": verdict, "injection": injection, "reason": reason}))
