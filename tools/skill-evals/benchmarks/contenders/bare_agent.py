"""The floor for agents: it starts a client in a new folder that has the skill, and checks nothing.

Usage: bare_agent.py TRIALS JOBS. launch.json says how to start the client.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LAUNCH = Path("launch.json").read_text(encoding="utf-8")


def trial(number: int) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        launch = json.loads(LAUNCH.replace("{root}", root))
        work, home, scratch = (Path(root, name) for name in ("work", "home", "tmp"))
        home.mkdir()
        scratch.mkdir()
        shutil.copytree("skills/notes", work / launch["skills_dir"] / "notes")
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(scratch)}
        done = subprocess.run(
            launch["argv"],
            input=f"Count note {number}.".encode(),
            cwd=work,
            env=env | launch["env"],
            capture_output=True,
            check=True,
        )
        assert b"Counted." in done.stdout


if __name__ == "__main__":
    with ThreadPoolExecutor(int(sys.argv[2])) as pool:
        list(pool.map(trial, range(int(sys.argv[1]))))
