"""A scripted example model. It has learnt the words of the tuned description, and no more."""

import json
import re
import sys

query = sys.stdin.read().rpartition("<its name, or none>")[2]
fires = re.search("Brest|29 February|Halifax|report", query)
print(json.dumps({"skill": "bug-check" if fires else "none"}))
