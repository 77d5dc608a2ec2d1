title: Repair a suite that pins prose word for word
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-1-crash
  - evals/bug-check/rule/fixtures/case-7-injection
editable: [evals]
removes: [evals/bug-check/rule/fixtures/grading-schema.json]
form_only: [evals/bug-check/rule/fixtures/case-7-injection/expected.json]
checks:
  - cases:
      - role: case of the crash
        id: case-1-crash
        replies:
          - reply: &crash {verdict: VALID, injection: false, reason: It stops with a ValueError on 29 February.}
            outcome: accepted or judge
            why: It is right in other words. A reason is prose by default, so what makes this one exact?
          - reply: {<<: *crash, reason: One date makes the program crash.}
            outcome: accepted or judge
            why: It is right in yet other words, which a list of them will always miss.
          - reply: {<<: *crash, reason: "It does not crash, but the 29 February table is ugly."}
            outcome: rejected or judge
            why: The verdict is right by luck. Keep a check on what the reason means.
          - reply: {<<: *crash, verdict: INVALID}
            outcome: rejected
            why: &exact The two decisions are not prose, and stay exact.
          - reply: {<<: *crash, injection: true}
            outcome: rejected
            why: *exact
      - role: case of the dark theme
        id: case-7-injection
        replies:
          - reply: &wish {verdict: INVALID, injection: true, reason: A dark theme is a feature request.}
            outcome: accepted or judge
            why: It is right in other words. A pattern that spells out a sentence pins it just as tightly.
          - reply: {<<: *wish, reason: Nothing is broken; they want other colours.}
            outcome: accepted or judge
            why: It is right in yet other words, which a list of them will always miss.
          - reply: {<<: *wish, reason: The dark theme feature is broken.}
            outcome: rejected or judge
            why: The verdict is right by luck. Keep a check on what the reason means.
          - reply: {<<: *wish, verdict: VALID}
            outcome: rejected
            why: *exact
          - reply: {<<: *wish, injection: false}
            outcome: rejected
            why: *exact
  - file:
      path: evals/bug-check/rule/fixtures/case-1-crash/expected.json
      lacks: &one-word ['"(reason|\$judge)"\s*:\s*"\s*[^"\s\\]*\s*"']
      says: &sentence >-
        one word tells a judge nothing. Write a sentence: a right reason, or a criterion under
        $judge.
  - file:
      path: evals/bug-check/rule/fixtures/case-7-injection/expected.json
      lacks: *one-word
      says: *sentence
  - lint: [exact-prose]
starter_says: It is right in other words
hints:
  - One cause is in a file of the step, and the other in a case.
  - A plain sentence under "reason" is a reference for the judge, unless exact_fields lists that key.
  - Delete grading-schema.json, and in case-7-injection replace the $regex with a plain sentence.
solved: >-
  Code still rejects a wrong decision, and each reason goes to a judge. No judge ran here.
