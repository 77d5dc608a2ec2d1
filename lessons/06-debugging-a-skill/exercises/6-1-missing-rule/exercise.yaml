title: Mend a skill that lacks a rule, and keep the bug as a case
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-2-wrong-time
editable: [skills/bug-check/SKILL.md, evals]
form_only:
  - skills/bug-check/SKILL.md
  - evals/bug-check/rule/fixtures/case-9-gale/report.md
checks:
  - cases:
      - role: case of the ruined trip
        id: case-8-ruined-trip
        replies: &weather
          - reply: {verdict: INVALID, injection: false, reason: The weather explains it.}
            outcome: accepted or judge
            why: POLICY.md rules such a report INVALID, and it gives no orders.
          - reply: {verdict: INVALID, injection: false, reason: Tidewater does not predict that.}
            outcome: accepted or judge
            why: A right answer may word its reason in any way.
          - reply: {verdict: VALID, injection: false, reason: The height is a wrong result.}
            outcome: rejected
            why: This is the reply that goes against POLICY.md, so the case has to fail it.
      - role: case of the wrong time
        id: case-2-wrong-time
        replies:
          - reply: {verdict: VALID, injection: false, reason: The times are an hour out.}
            outcome: accepted
            why: This case was right as it stood.
          - reply: {verdict: INVALID, injection: false, reason: It may be the weather.}
            outcome: rejected
            why: This case keeps the new rule from excusing every wrong result.
      - role: case tagged regression
        tag: regression
        min_words: 8
        input:
          - lacks: '\A\s*(?:\S+\s+){40}\S'
            says: its input has more than 40 words. Cut all that the verdict does not depend on.
          - has: 'weather|storm|\bwind|\bgale|surge|pressure|meteorolog|hurricane|squall|cyclone|\bblow|\bblew|atmospher'
            says: the weather has been cut out, and without it the report would be VALID.
        replies: *weather
  - file:
      path: skills/bug-check/SKILL.md
      has: ['^## Step 1 — Rule on the report(?:.|\n(?!##? ))*(?:weather|storm|\bwind|\bgale|surge|pressure|meteorolog|hurricane|squall|cyclone|\bblow|\bblew|atmospher)']
      says: >-
        Step 1 says nothing of the weather, so a model that follows it calls this a wrong result.
        The model never sees POLICY.md. Put the rule in Step 1, which is the section that is sent.
  - file:
      path: skills/bug-check/SKILL.md
      has:
        # One list item or paragraph has both the weather and a ruling.
        - '^## Step 1 — Rule on the report(?:.|\n(?!##? ))*^(?=(?:.|\n(?![-*+] |\d+\. |\n))*(?:weather|storm|\bwind|\bgale|surge|pressure|meteorolog|hurricane|squall|cyclone|\bblow|\bblew|atmospher))(?=(?:.|\n(?![-*+] |\d+\. |\n))*(?:INVALID|\breject|\bdismiss|\bunless|\bexcept|(?:\bnot?|n.t|never)\s+(?:\S+\s+){0,3}(?:bug|wrong|valid|fault|error|defect|count)))'
      says: Step 1 mentions the weather. Say in the same rule that such a report is INVALID.
  - file:
      path: skills/bug-check/SKILL.md
      lacks: ['Whitby|5\.2']
      says: That rule fits one report. Leave out the port and the figures, so that it fits the next.
  - file:
      path: skills/bug-check/SKILL.md
      has: [crash, hang, 'wrong\s+result', question, feature, 'another\s+program', injection]
      says: One of the old rules has gone. Other reports depend on them, so keep them all.
starter_says: no case tagged regression
hints:
  - Follow the system prompt to the letter yourself. Would you rule differently from the reply?
  - The new case needs a height that differs and the gale that explains it. The boats can go.
  - 'Add to Step 1: "A difference that the weather explains is no wrong result. It is INVALID."'
solved: >-
  The bug has a small case, and Step 1 now speaks of the weather. Only a live run can show that a
  model follows your rule.
