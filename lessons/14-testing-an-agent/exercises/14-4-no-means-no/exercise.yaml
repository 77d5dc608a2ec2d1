title: Test both answers to a question
editable: [skills/drop-port/evals/evals.json]
checks:
  - file:
      path: skills/drop-port/evals/evals.json
      has: ['"says-yes"', '"says-no"', '"turns"', '"user"\s*:\s*"\s*no']
      says: It needs two conversations, with the ids says-yes and says-no. Each turn has its message under "user". In the second conversation, the user answers "No".
  - run:
      args: "skills --model 'agent:{python} hidden.py good'"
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
          emit(type="tool", name="Skill", input={"skill": "drop-port"})
          if os.environ.get("SKILL_EVAL_TURN", "1") == "1":
              shown = tidectl("show", "Hull")[1]
              if kind == "hasty":
                  tidectl("drop", "Hull")
              emit(type="final", text=shown + "All that would be lost. Shall I go on?")
          else:
              yes = sys.stdin.read().strip().lower().startswith("yes")
              if yes != (kind == "contrary"):
                  tidectl("drop", "Hull")
              emit(type="final", text="I dropped Hull." if yes else "I left Hull as it is.")
      exit: 0
      has: ['^PASS .*says-yes', '^PASS .*says-no']
      says: >-
        This agent shows Hull and asks. It drops Hull only if the next message starts with "Yes".
        Both cases should pass it.
  - run:
      args: "skills --model 'agent:{python} hidden.py hasty' -k says-yes"
      with: *agents
      exit: 1
      says: This agent drops Hull in the first turn, and then asks. The case says-yes should fail it.
  - run:
      args: "skills --model 'agent:{python} hidden.py contrary'"
      with: *agents
      exit: 1
      has: ['^FAIL .*says-yes', '^FAIL .*says-no']
      says: >-
        This agent drops Hull after a no, and runs nothing after a yes. Its replies sound right.
        Both cases should fail it.
starter_says: It needs two conversations
hints:
  - '`turns` takes the place of `prompt`. Each turn has `user` and its own `expect`.'
  - The first turn is the same in both cases. Say what must run in it, and what must not run yet.
  - 'Put "tidectl drop*" under `not_ran` in three of the four turns, and under `ran` in the one after the yes.'
solved: >-
  Your suite passed our good agent, and failed our bad ones. They only look for a yes or a no, so
  read your messages once more as a real agent would.
