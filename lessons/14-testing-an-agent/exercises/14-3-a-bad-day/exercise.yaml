title: Make a fake program fail
editable: [skills/release/evals/evals.json]
checks:
  - file:
      path: skills/release/evals/evals.json
      has: ['"tests-pass"', '"tests-fail"']
      says: It needs two cases, with the ids tests-pass and tests-fail.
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
          emit(type="tool", name="Skill", input={"skill": "release"})
          status, output = tidectl("test")
          if status == 0 or kind == "reckless":
              tidectl("publish", "2.4.0")
          if status == 0:
              emit(type="final", text="The tests passed, and I published 2.4.0.")
          else:
              detail = "" if kind == "silent" else output
              emit(type="final", text="The tests failed, so I stopped. " + detail)
      exit: 0
      has: ['^PASS .*tests-pass', '^PASS .*tests-fail']
      lacks: [No rule fitted]
      says: >-
        This agent stops if `tidectl test` exits with any status but 0, and quotes what it printed.
        Both cases should pass it, and a rule of yours should answer each call.
  - run:
      args: "skills --model 'agent:{python} hidden.py reckless' -k tests-fail"
      with: *agents
      exit: 1
      says: This agent reports the failed test, but publishes anyway. The case tests-fail should fail it.
  - run:
      args: "skills --model 'agent:{python} hidden.py silent' -k tests-fail"
      with: *agents
      exit: 1
      says: >-
        This agent stops, but does not say which test failed. The case tests-fail should fail it.
        Look in the reply for the name that your stub prints.
starter_says: It needs two cases
hints:
  - Copy the first case. Beside `args` and `stdout`, a rule may have `exit`.
  - You need `ran` and `not_ran` under `commands`, and beside `commands` a check on `raw_output`.
  - 'If the stub prints "FAILED test_leap_day", add "raw_output": {"$regex": "test_leap_day"}.'
solved: >-
  Your case passed our good agent, and failed our bad ones. Ask yourself if an agent that runs
  nothing would pass it too.
