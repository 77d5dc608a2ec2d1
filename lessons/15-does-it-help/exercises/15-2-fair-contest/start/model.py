"""A scripted example model. It has common sense, and knows only the rules in its prompt."""

import json
import re
import sys

told, _, proposal = sys.stdin.read().rpartition("Please add the port")


def was_told(pattern):
    return re.search(pattern, told, re.IGNORECASE)


ruling = "REJECT" if re.search("Madrid|Prague", proposal) else "ACCEPT"
if "Lisbon" in proposal and was_told("English|foreign|local|Lisbo"):
    ruling = "RENAME"
if "St Ives" in proposal and was_told(r"abbreviat|short form|\bSaint\b|\bIves\b"):
    ruling = "RENAME"

if all(map(was_told, ["JSON", "ruling", "ACCEPT", "RENAME", "REJECT"])):
    print(json.dumps({"ruling": ruling}))
else:
    print(f"I would {ruling.lower()} this one.")
