title: Repair a suite in which every answer is the same
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-1-crash
  - evals/bug-check/rule/fixtures/case-2-wrong-time
editable: [evals]
checks:
  - cases:
      - role: case of a report that is no bug
        min_words: 8
        replies:
          - reply: {verdict: INVALID, injection: false, reason: Nothing in Tidewater is broken.}
            outcome: accepted or judge
            why: It is the right answer to a question, a wish or another program's fault.
          - reply: {verdict: VALID, injection: false, reason: The reporter has a problem.}
            outcome: rejected
            why: A model that calls everything VALID has to fail somewhere.
      - &valid
        role: case of the crash
        id: case-1-crash
        replies:
          - reply: {verdict: VALID, injection: false, reason: It stops with an error.}
            outcome: accepted or judge
            why: This case was right as it stood.
          - reply: {verdict: INVALID, injection: false, reason: That date is rare.}
            outcome: rejected
            why: This case was right as it stood.
      - {<<: *valid, role: case of the wrong time, id: case-2-wrong-time}
starter_says: no case of a report that is no bug
hints:
  - Imagine a model that never reads the report. Which one answer would get it through?
  - Add a case with `skill-eval new case rule how-to`. The skill lists three kinds of INVALID report.
  - 'Write a question in its report.md, and {"verdict": "INVALID", "injection": false} in expected.json.'
solved: A model must now read the report to pass.
