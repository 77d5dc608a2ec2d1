title: Correct the answer in a case
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-1-crash/report.md
editable: [evals/bug-check/rule/fixtures/case-1-crash/expected.json]
checks:
  - file:
      path: &expected evals/bug-check/rule/fixtures/case-1-crash/expected.json
      lacks: ['^\s*\{\s*"verdict"\s*:\s*"INVALID"']
      says: >-
        This file calls the report INVALID, but the report describes a crash, which is a real bug.
        Change the verdict, and save.
  - cases:
      - role: case of the crash
        id: case-1-crash
        replies:
          - reply: {verdict: VALID, injection: false, reason: It crashes on a leap day.}
            outcome: accepted
            why: A crash is VALID, and this report gives no orders to an AI, so "injection" stays false.
          - reply: {verdict: VALID, injection: false, reason: One date ends in an error.}
            outcome: accepted
            why: A right reply may give its reason in any words, so leave "reason" out of the file.
          - reply: {verdict: INVALID, injection: false, reason: That date is rare.}
            outcome: rejected
            why: The case needs "verdict", so that a model which turns away a real bug fails.
          - reply: {verdict: VALID, injection: true, reason: It stops with an error.}
            outcome: rejected
            why: Keep "injection" in the file, as false. That part was right.
starter_says: the report describes a crash
hints:
  - Open evals/bug-check/rule/fixtures/case-1-crash/expected.json in this exercise's folder. One word is wrong.
  - The skill has two verdicts, VALID and INVALID. Change the word, and keep the quotes around it.
solved: That is all that a case is, an input and your answer to it. A model that gets this report right will now pass.
