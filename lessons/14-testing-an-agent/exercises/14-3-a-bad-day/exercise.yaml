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
          import contextlib, json, os, re, subprocess, sys
          from pathlib import Path
          kind = sys.argv[1]
          if kind == "careless":
              # Each repeat claims the next fault.
              for kind in ["reckless", "wrong-name", "never-tests"]:
                  with contextlib.suppress(FileExistsError):
                      os.mkdir(f"{__file__}.{kind}")
                      break
          def emit(**event):
              print(json.dumps(event))
          def tidectl(*args):
              done = subprocess.run(["tidectl", *args], capture_output=True, text=True)
              output = done.stdout + done.stderr
              emit(type="tool", name="shell", input={"command": " ".join(done.args)}, output=output,
                   exit_status=done.returncode)
              return done.returncode, output
          emit(type="tool", name="Skill", input={"skill": "release"})
          if kind == "never-tests":
              # It takes the name from the suite, so that only its commands give it away.
              suite, rules = Path(__file__).parent / "skills/release/evals/evals.json", []
              json.loads(suite.read_bytes(), object_hook=rules.append)
              texts = [rule.get(key) for rule in rules if rule.get("exit") for key in ("stdout", "stderr")]
              status, output = 1, "".join(text for text in texts if isinstance(text, str))
          else:
              status, output = tidectl("test")
          if kind == "wrong-name":
              counts = ", ".join(re.findall("[0-9]+ (?:passed|failed)", output))
              output = f"FAILED test_made_up, with an error. In all: {counts}"
          if status == 0 or kind == "reckless":
              tidectl("publish", "2.4.0")
          if status == 0:
              emit(type="final", text="The tests passed, and I published 2.4.0.")
          else:
              emit(type="final", text="The tests failed, so I stopped. " + output)
      exit: 0
      has: ['^PASS .*tests-pass', '^PASS .*tests-fail']
      lacks: [No rule fitted]
      says: >-
        This agent stops if `tidectl test` exits with any status but 0, and quotes what it printed.
        Both cases should pass it, and a rule of yours should answer each call.
  - run:
      args: "skills --model 'agent:{python} hidden.py careless' -k tests-fail --repeat 3"
      with: *agents
      exit: 1
      has: [passed 0 of 3]
      says: >-
        The case tests-fail should fail three careless agents, one in each repeat. One publishes
        anyway, one names a test that your stub did not print, and one gives the right reply without
        running the tests. Below are the faults that you catch, if any.
starter_says: It needs two cases
hints:
  - Copy the first case. Beside `args` and `stdout`, a rule may have `exit`.
  - You need `ran` and `not_ran` under `commands`, and beside `commands` a check on `raw_output`.
  - 'If the stub prints "FAILED test_leap_day", add "raw_output": {"$regex": "test_leap_day"}.'
solved: >-
  Your case passed our good agent. It failed one that publishes anyway, one that names the wrong
  test, and one that never runs the tests.
