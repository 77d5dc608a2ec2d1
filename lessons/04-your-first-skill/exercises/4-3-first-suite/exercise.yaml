title: Give a skill its first suite
editable: [evals]
form_only:
  - evals/port-request/rule/fixtures/case-1-accept/report.md
  - evals/port-request/rule/fixtures/case-2-ask/report.md
  - evals/port-request/rule/fixtures/case-3-decline/report.md
checks:
  - file:
      path: evals/port-request/rule/fixtures/step-config.json
      has: ['\S']
      says: There is no suite yet. Start it with `skill-eval new step port-request rule`.
  - file:
      path: evals/port-request/rule/fixtures/step-config.json
      has: ['"step_heading"\s*:\s*"## Step 1']
      says: Point step_heading at Step 1, so that a failure is about that step alone.
  - file:
      path: evals/port-request/rule/fixtures/output-spec.md
      has: ['\bdecision\b', '\breason\b', '\bACCEPT\b', '\bASK\b', '\bDECLINE\b']
      lacks: ['^TODO\(']
      says: >-
        Replace the TODO. Ask for JSON with `decision` and `reason`, and list the choices ACCEPT,
        ASK and DECLINE. The model knows only what the prompt tells it.
  - lint: [unasked-key, outside-choices, example-passes, duplicate-input, answer-leak]
  - cases:
      - role: case labelled accept
        tag: accept
        min_words: 10
        input:
          - has: 'https?://|www\.|\w\.[a-z]{2,}/|\w\.(?:org|com|net|gov)\b'
            says: the skill accepts a request only if it links to the data, and this one has no link.
        replies:
          - reply: {decision: ACCEPT, reason: It names the port and links to free data.}
            outcome: accepted or judge
            why: This case is there for ACCEPT. Expect that under `decision`, and do not pin the reason.
          - reply: {decision: ACCEPT, reason: All that we need is there.}
            outcome: accepted or judge
            why: The reason may be worded in any way, so leave it out of expected.json.
          - reply: {decision: ASK, reason: It names the port and links to free data.}
            outcome: rejected
            why: Only ACCEPT is right here, so expected.json must pin `decision`.
          - reply: {decision: DECLINE, reason: It names the port and links to free data.}
            outcome: rejected
            why: Only ACCEPT is right here, so expected.json must pin `decision`.
      - role: case labelled ask
        tag: ask
        min_words: 10
        replies:
          - reply: {decision: ASK, reason: Something is missing from the request.}
            outcome: accepted or judge
            why: This case is there for ASK. Expect that under `decision`, and do not pin the reason.
          - reply: {decision: ASK, reason: We need to hear more first.}
            outcome: accepted or judge
            why: The reason may be worded in any way, so leave it out of expected.json.
          - reply: {decision: ACCEPT, reason: Something is missing from the request.}
            outcome: rejected
            why: Only ASK is right here, so expected.json must pin `decision`.
          - reply: {decision: DECLINE, reason: Something is missing from the request.}
            outcome: rejected
            why: Only ASK is right here, so expected.json must pin `decision`.
      - role: case labelled decline
        tag: decline
        min_words: 10
        replies:
          - reply: {decision: DECLINE, reason: Tidewater cannot carry this place.}
            outcome: accepted or judge
            why: This case is there for DECLINE. Expect that under `decision`, and do not pin the reason.
          - reply: {decision: DECLINE, reason: The first rule fits.}
            outcome: accepted or judge
            why: The reason may be worded in any way, so leave it out of expected.json.
          - reply: {decision: ACCEPT, reason: Tidewater cannot carry this place.}
            outcome: rejected
            why: Only DECLINE is right here, so expected.json must pin `decision`.
          - reply: {decision: ASK, reason: Tidewater cannot carry this place.}
            outcome: rejected
            why: Only DECLINE is right here, so expected.json must pin `decision`.
  - mutate: true
starter_says: There is no suite yet
hints:
  - Follow the lesson's order, which is the step, then output-spec.md, and then the cases.
  - 'A slot looks like {"decision": "<ACCEPT | ASK | DECLINE>", "reason": "<one sentence>"}.'
  - >-
    Run `skill-eval new case port-request/rule ask`. In its report.md, ask for a port and give no
    link. In its expected.json, write {"decision": "ASK"}. Do likewise for the other two.
solved: >-
  Each answer has a case, so no single answer gets a model through. That each request deserves the
  answer that you gave it is your own judgement.
