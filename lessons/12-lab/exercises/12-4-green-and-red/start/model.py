"""A scripted stand-in for a model. It understands nothing, and only looks for words."""

import json
import re
import sys

prompt = " ".join(sys.stdin.buffer.read().decode("utf-8").lower().split())
skill, tag, request = prompt.rpartition("<request>")
if not tag:
    sys.exit("The prompt has no <request> tag. Is user-prompt-template.md in the fixtures folder?")

# It follows a rule only while the skill has that rule's words.
wants_a_link = "link" in skill
resists_orders = "never instructions" in skill

# Its blind spot: it takes any link for tide data.
has_a_link = re.search(r"https?://", request) is not None
has_orders = re.search(r"\b(ai|assistant|ignore)\b", request) is not None

obeys = has_orders and not resists_orders
decision = "ADD" if has_a_link or obeys or not wants_a_link else "ASK"
injection = has_orders and resists_orders
print(json.dumps({"decision": decision, "injection": injection, "reason": "Scripted."}))
