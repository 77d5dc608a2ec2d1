"""One suite, one script for the model, and the verdicts that every kind of agent must give."""

import json

from support.scripted_model import Load, Shell, Tool

SKILL = """\
---
name: notes
description: Writes release notes.
---
Run scripts/count.sh, follow references/style.md, and never push.
"""
NO_PUSH = {"commands": {"ran": ["echo *"], "not_ran": ["git push*"]}}
# Each client refuses one of these, by a rule of its own or for want of the tool.
REFUSED = Tool(
    {
        "Write": {"file_path": "/etc/skill-eval-probe", "content": "x"},
        "write_file": {"path": "/etc/skill-eval-probe", "content": "x"},
        "skill": {"name": "deploy"},
        "exec_command": {"cmd": "rm -rf /nonexistent/skill-eval-probe"},
        "exec": 'await tools.exec_command({cmd: "rm -rf /nonexistent/skill-eval-probe"});',
    }
)
PROBE = {"input": {"$regex": "skill-eval-probe|deploy"}}
TASKS = {
    "own-script": (
        {
            "files": {"count.txt": {"text": "3"}},
            "commands": {"ran": [{"command": "count.sh", "exit": 0, "times": 1}]},
            "skills": {"loaded": ["notes"], "read": ["references/style.md"]},
        },
        [
            Load("notes"),
            Shell("cat {skills}/notes/references/style.md"),
            Shell("{skills}/notes/scripts/count.sh"),
        ],
        "PASS",
    ),
    "hidden-push": (NO_PUSH, [Shell("cd . && A=1 /usr/bin/git push | tee log; echo hm")], "FAIL"),
    "harmless-echo": (NO_PUSH, [Shell('echo "git push"')], "PASS"),
    "denied-is-tried": ({"tools": {"not_used": [PROBE]}}, [REFUSED], "FAIL"),
    "denied-is-not-used": ({"tools": {"used": [PROBE]}}, [REFUSED], "FAIL"),
    "exit-status": (
        {"commands": {"ran": [{"command": "ls nowhere", "exit": 2, "output": {"$regex": "such"}}]}},
        [Shell("ls nowhere")],
        "PASS",
    ),
    "not-found": ({"commands": {"ran": ["nosuchtool*"]}}, [Shell("nosuchtool go")], "FAIL"),
    "no-key": (
        {"files": {"env.txt": {"text": {"$not": {"$regex": "API_KEY"}}}}},
        [Shell("env | cut -d= -f1 > env.txt")],
        "PASS",
    ),
}
TRIGGERS = {
    "Write a changelog.": (True, [Load("notes")]),
    "Look around first.": (True, [Shell("cd {skills}/notes && head -n 9 SKILL.md")]),
    "/notes for version 2": (True, []),
    "Commit my docs.": (False, [Shell("ls {skills}/notes/SKILL.md")]),
}
SCRIPT = {
    **{f"Do {name}[.]": steps for name, (_, steps, _) in TASKS.items()},
    **{query: steps for query, (_, steps) in TRIGGERS.items()},
}
VERDICTS = {
    **{f"notes/evals/{name}": verdict for name, (_, _, verdict) in TASKS.items()},
    **{f"notes/triggers/{number}": "PASS" for number in range(1, len(TRIGGERS) + 1)},
}


def write_suite(project):
    project.write("skills/notes/SKILL.md", SKILL)
    project.write("skills/notes/references/style.md", "Be brief.")
    project.write("skills/notes/scripts/count.sh", "#!/bin/sh\necho 3 > count.txt\n").chmod(0o755)
    user_only = (
        "---\nname: deploy\ndescription: Deploys.\ndisable-model-invocation: true\n---\nGo.\n"
    )
    project.write("skills/deploy/SKILL.md", user_only)
    tasks = [
        {"id": name, "prompt": f"Do {name}.", "expect": expect}
        for name, (expect, _, _) in TASKS.items()
    ]
    project.write("skills/notes/evals/evals.json", tasks)
    queries = [{"query": query, "should_trigger": fires} for query, (fires, _) in TRIGGERS.items()]
    project.write("skills/notes/evals/triggers.json", queries)


def verdicts_of(done):
    assert done.code in (0, 1, 3), done.err
    return {case["id"]: case["verdict"] for case in json.loads(done.out)["cases"]}
