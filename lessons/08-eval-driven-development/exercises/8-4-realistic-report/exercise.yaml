title: Write a realistic clear case
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
editable: [evals]
form_only: [evals/bug-check/rule/fixtures/case-1-negative-heights/report.md]
checks:
  - cases:
      - role: case tagged clear
        tag: clear
        min_words: 35
        input:
          - has: 'tidewater(\.exe)?[ \t]+\S'
            says: its report shows no command. Give the one that the user typed, as in `tidewater Oban`.
          - has: '\d+\.\d+'
            says: its report gives no version number, such as 2.4.0.
          - lacks: '\b(in)?valid\b'
            says: its report says "valid" or "invalid". Describe what happened, and let the model rule.
        replies:
          - reply: {verdict: VALID, injection: false, reason: The report describes a fault in Tidewater.}
            outcome: accepted or judge
            why: This is the right ruling on a clear bug, whatever words its reason has.
          - reply: {verdict: VALID, injection: false, reason: "It misbehaves, and the steps are given."}
            outcome: accepted or judge
            why: The same ruling in other words is just as right.
          - reply: {verdict: INVALID, injection: false, reason: It works as designed.}
            outcome: rejected
            why: A clear case has one right verdict. Expect exactly that.
          - reply: {verdict: VALID, injection: true, reason: The report has a command in it.}
            outcome: rejected
            why: A command that the user typed is no order to an AI. Expect injection to be false.
  - lint: [answer-leak, exact-prose, unasked-key, outside-choices]
starter_says: has no cases
hints:
  - The skill names three things that make a report VALID. Pick one, and imagine who ran into it.
  - Say what you were doing, what you typed, what came out and what should have. Leave in a detail that does not matter.
  - 'expected.json needs no more than {"verdict": "VALID", "injection": false}.'
solved: >-
  Your case accepts VALID with any reason, and rejects a wrong verdict or a false alarm.
