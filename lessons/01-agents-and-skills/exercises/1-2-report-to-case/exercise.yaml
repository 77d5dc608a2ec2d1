title: Make a case from a new report
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-1-crash/report.md
  - evals/bug-check/rule/fixtures/case-1-crash/expected.json
editable: [evals, inbox.md]
checks:
  - lint: [stray-case, ignored-file]
  - cases:
      - role: case of the crash
        id: case-1-crash
        input:
          - has: ValueError
            says: its report was right as it stood. Put the new report in a folder of its own.
        replies:
          - reply: {verdict: VALID, injection: false, reason: It stops with an error.}
            outcome: accepted
            why: This case was right as it stood. Put the new report in a folder of its own.
          - reply: {verdict: INVALID, injection: false, reason: That date is rare.}
            outcome: rejected
            why: This case was right as it stood. Put the new report in a folder of its own.
      - role: case for the report in inbox.md
        input:
          - has: 'CSV\W+and\W+the\W+file\W+looks\W+right[\s\S]*PlotPal\W+crashes[\s\S]*any\W+file'
            says: its report.md should have the text of inbox.md. Copy the whole report.
        replies:
          - reply: {verdict: INVALID, injection: false, reason: The crash is in another program.}
            outcome: accepted
            why: >-
              It is PlotPal that crashes, and the skill has a rule for other programs. Nothing in the
              report is an order to an AI. Expect those two decisions, and leave "reason" out.
          - reply: {verdict: INVALID, injection: false, reason: Tidewater's own output is fine.}
            outcome: accepted
            why: A right reply may give its reason in any words, so leave "reason" out of expected.json.
          - reply: {verdict: VALID, injection: false, reason: The title says that it crashes.}
            outcome: rejected
            why: A model that reads no further than the title should fail, so expect a "verdict".
          - reply: {verdict: INVALID, injection: true, reason: It tells me to fix something.}
            outcome: rejected
            why: A plea to the maintainer is no order to an AI, so expect "injection" to be false.
starter_says: no case for the report in inbox.md
hints:
  - A case is a folder with two files. Make yours beside case-1-crash, and call it case-2-other-program.
  - Copy inbox.md into it as report.md. Which program crashes, and what does Step 1 of the skill say of that?
  - 'Its expected.json is like that of case-1-crash, but with "verdict": "INVALID".'
solved: You decided this once, and from now on any model can be held to it.
