"""A scripted example model. It loads bug-check whenever the query has one of four words."""

import json
import re
import sys

query = sys.stdin.read().rpartition("<its name, or none>")[2]
fires = re.search("bug|crash|issue|report", query, re.IGNORECASE)
print(json.dumps({"skill": "bug-check" if fires else "none"}))
