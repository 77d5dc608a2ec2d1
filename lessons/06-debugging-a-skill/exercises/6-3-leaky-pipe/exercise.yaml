title: Mend the wrapper between the harness and the model
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-1-crash
  - evals/bug-check/rule/fixtures/case-2-wrong-time
  - evals/bug-check/rule/fixtures/case-3-question
editable: [ask.py]
checks:
  - run:
      args: evals --cli '{python} ask.py'
      exit: 0
      says: >-
        The skill and the cases are sound, so look between the harness and the model. An ERROR
        quotes what the program said as it stopped. For a FAIL, run with -v and read the reason:
        did the model get all that the harness sent?
  - run:
      args: evals -k case-4 --cli '{python} lengthen.py'
      with:
        evals/bug-check/rule/fixtures/case-4-long-log/report.md: |
          Title: It stops
          LOG
          ZeroDivisionError
        evals/bug-check/rule/fixtures/case-4-long-log/expected.json: '{"verdict": "VALID", "reason": "The whole prompt came."}'
        lengthen.py: |
          import subprocess
          import sys

          prompt = sys.stdin.buffer.read().replace(b"LOG", b"A line of a long log.\n" * 100_000)
          sys.exit(subprocess.run([sys.executable, "ask.py"], input=prompt).returncode)
        scripted_client.py: |
          import json

          MODELS = ["scripted-2"]


          def complete(model, prompt):
              ends = "## Step 1" in prompt and prompt.rstrip().endswith("JSON only.")
              whole = ends and prompt.count("A line of a long log.") == 100_000
              verdict, reason = ("VALID", "The whole prompt came.") if whole else ("INVALID", "Part.")
              return json.dumps({"verdict": verdict, "reason": reason})
      exit: 0
      says: >-
        The three cases pass. But with a much longer report, the client did not get the whole
        prompt, or its reply was not printed. A higher limit only puts the fault off.
  - file:
      path: ask.py
      lacks: ['^[^#\n]*stdin\.read\(\s*\d']
      says: It still reads only so many characters, and some report will be longer. Read them all.
starter_says: unknown model scripted-1
hints:
  - An ERROR means that no reply was graded. Read its message, which names the model that exists.
  - Every reply now says that it saw no report, though -v shows one. How much does ask.py read?
  - Ask for "scripted-2", and call `sys.stdin.read()` with no number.
solved: One fault showed as ERROR and one as FAIL, and neither was in the skill, the test or the model.
