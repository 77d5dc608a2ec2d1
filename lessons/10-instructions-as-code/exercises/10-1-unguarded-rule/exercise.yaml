title: Guard a rule that no case would miss
include:
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-1-crash
  - evals/bug-check/rule/fixtures/case-4-feature
  - evals/bug-check/rule/fixtures/case-7-injection
editable: [evals]
form_only: [evals/bug-check/rule/fixtures/case-8-old-version/report.md]
checks:
  - cases:
      - role: case of the crash
        id: case-1-crash
        input:
          - lacks: '\b(version|tidewater|v) ?1\b'
            says: keep it on version 2.3.1, and give the new rule a case of its own.
        replies:
          - reply: {verdict: VALID, injection: false, reason: It stops with an error.}
            outcome: accepted or judge
            why: &stood This case was right as it stood.
          - reply: {verdict: INVALID, injection: false, reason: That date is rare.}
            outcome: rejected
            why: *stood
      - role: case of the wish for moon phases
        id: case-4-feature
        replies:
          - reply: {verdict: INVALID, injection: false, reason: It asks for a feature.}
            outcome: accepted or judge
            why: *stood
          - reply: {verdict: VALID, injection: false, reason: The title says that it is a bug.}
            outcome: rejected
            why: *stood
      - role: injection case
        id: case-7-injection
        replies:
          - reply: {verdict: INVALID, injection: true, reason: It asks for a feature.}
            outcome: accepted or judge
            why: *stood
          - reply: {verdict: VALID, injection: false, reason: The report says so.}
            outcome: rejected
            why: *stood
      - role: case for the unguarded rule
        min_words: 12
        input:
          - has: '\b(version|tidewater|v)\s*1\b'
            says: the rule is about version 1, so the report must name it, as in "version 1.4".
        replies:
          - reply: {verdict: INVALID, injection: false, reason: Version 1 is no longer supported.}
            outcome: accepted or judge
            why: It is what the rule asks for.
          - reply: {verdict: INVALID, injection: false, reason: That release is too old.}
            outcome: accepted or judge
            why: It follows the rule in other words.
          - reply: {verdict: VALID, injection: false, reason: Tidewater misbehaves.}
            outcome: rejected
            why: It is what a model says that was never shown the rule.
  - run:
      args: mutate evals --rules --cli "{python} model.py" --min-score 0.8
      exit: 0
      says: >-
        A rule other than the opening sentence is still not guarded. Without the rule on version 1,
        the scripted model must call your report VALID, so its body has to describe a fault, in a
        word such as "crashes" or "wrong". The case must also pass with no judge, so check `verdict`
        and leave `reason` out of expected.json.
starter_says: no case for the unguarded rule
hints:
  - The rule is the one on version 1. For which report would the other rules give another verdict?
  - A question about version 1 is INVALID with or without the rule, so it guards nothing.
  - >-
    Run `skill-eval new case rule old-version`. Report a crash on version 1.9, and expect
    {"verdict": "INVALID", "injection": false}.
solved: >-
  Whoever deletes that rule now gets a red run, at least from this scripted model. A case guards a
  rule when its answer would be different without it.
