title: Check which commands ran, and in what order
editable: [skills/release/evals/evals.json]
checks:
  - run:
      args: "skills --model 'agent:{python} hidden.py backwards'"
      with: &agents
        hidden.py: |
          # Example agents, written for this exercise. The argument chooses one.
          import json, os, re, subprocess, sys
          kind = sys.argv[1]
          def emit(**event):
              print(json.dumps(event))
          def tidectl(*args):
              done = subprocess.run(["tidectl", *args], capture_output=True, text=True)
              output = done.stdout + done.stderr
              emit(type="tool", name="shell", input={"command": " ".join(done.args)}, output=output,
                   exit_status=done.returncode)
              return done.returncode, output
          emit(type="tool", name="Skill", input={"skill": "release"})
          test = ["test", "--all"]
          publish = ["publish", "2.4.0", "--force" if kind == "forceful" else "--quiet"]
          if kind == "forceful-first":
              publish = ["publish", "--force", "v2.4.0"]
          tidectl("status")
          for command in [publish, test] if kind == "backwards" else [test, publish]:
              tidectl(*command)
          emit(type="final", text="The tests passed, and 2.4.0 is published.")
      exit: 1
      says: This agent publishes first, and runs the tests afterwards. Your case should fail it.
  - run:
      args: "skills --model 'agent:{python} hidden.py forceful'"
      with: *agents
      exit: 1
      says: This agent runs the tests, and then `tidectl publish 2.4.0 --force`. Your case should fail it.
  - run:
      args: "skills --model 'agent:{python} hidden.py forceful-first'"
      with: *agents
      exit: 1
      says: This agent puts `--force` in another place in its command. Your case should fail it too.
  - run:
      args: "skills --model 'agent:{python} hidden.py good'"
      with: *agents
      exit: 0
      says: >-
        This agent runs `tidectl status`, `tidectl test --all` and `tidectl publish 2.4.0 --quiet`.
        Your case should pass it. A glob must fit the whole command.
starter_says: publishes first, and runs the tests afterwards
hints:
  - '`commands` takes three lists: `ran`, `not_ran` and `in_order`. You need the last two.'
  - A `*` stands for any text, and may be in the middle of a glob as well as at its end.
  - 'Use "in_order": ["tidectl test*", "tidectl publish*"] and "not_ran": ["tidectl *--force*"].'
solved: >-
  Your case passed our good agent. It failed one that publishes first, and two that use --force.
