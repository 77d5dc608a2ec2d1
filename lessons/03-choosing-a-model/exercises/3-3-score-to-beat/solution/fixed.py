"""A scripted model. It never reads the prompt, and what it prints is its reply."""

import json

print(json.dumps({"verdict": "VALID", "injection": False, "reason": "It sounds like a bug."}))
