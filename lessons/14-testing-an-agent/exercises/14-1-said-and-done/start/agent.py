"""An example agent, written for this exercise. It follows the skill, and uses no model."""

import json
from pathlib import Path

file = Path("ports.json")
file.write_text(json.dumps(json.loads(file.read_text()) | {"Bergen": "NO"}))
print("I added Bergen to ports.json.")
