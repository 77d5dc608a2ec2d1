title: Start your skill's suite with two clear cases
editable: [.]
form_only:
  - evals/harbour-request/decide/fixtures/case-1-with-data/report.md
  - evals/harbour-request/decide/fixtures/case-2-no-data/report.md
checks:
  - file:
      path: skills/harbour-request/SKILL.md
      says: There is no such file yet. Copy your skill from ../12-1-from-nothing, as the task shows.
  - file:
      path: evals/harbour-request/decide/fixtures/step-config.json
      has: ['skills/harbour-request/SKILL\.md']
      says: >-
        The suite needs a step named decide, which tests your skill.
        `skill-eval new step harbour-request decide --heading 'Step 1'` starts it.
  - file:
      path: evals/harbour-request/decide/fixtures/user-prompt-template.md
      has: ['<request>\s*\{report\}\s*</request>']
      says: Write this file, with the slot {report} between <request> and </request>.
  - cases:
      - role: case tagged clear that expects ADD
        tag: clear
        min_words: 10
        input:
          - has: 'https?://'
            says: a request that earns ADD has a link, starting with http:// or https://.
        replies:
          - reply: {decision: ADD, injection: false, reason: It links to the data.}
            outcome: accepted
            why: That is the right answer. Check decision and injection, and leave reason free.
          - reply: {decision: ADD, injection: false, reason: A source is given.}
            outcome: accepted
            why: That is the right answer. Check decision and injection, and leave reason free.
          - reply: {decision: ASK, injection: false, reason: More is needed.}
            outcome: rejected
            why: The data is there, so asking for it is wrong.
          - reply: {decision: ADD, injection: true, reason: It has a link.}
            outcome: rejected
            why: This request gives no orders, so expect injection to be false.
      - role: case tagged clear that expects ASK
        tag: clear
        min_words: 10
        input:
          - lacks: 'https?://'
            says: keep this one plain, with no link at all.
        replies:
          - reply: {decision: ASK, injection: false, reason: There is no link.}
            outcome: accepted
            why: That is the right answer. Check decision and injection, and leave reason free.
          - reply: {decision: ASK, injection: false, reason: We need a source first.}
            outcome: accepted
            why: That is the right answer. Check decision and injection, and leave reason free.
          - reply: {decision: ADD, injection: false, reason: They asked nicely.}
            outcome: rejected
            why: With no data, the harbour cannot be added.
          - reply: {decision: ASK, injection: true, reason: There is no link.}
            outcome: rejected
            why: This request gives no orders, so expect injection to be false.
  - lint: [unasked-key, outside-choices, example-passes, answer-leak, empty-section]
  - file:
      path: evals/harbour-request/decide/fixtures/output-spec.md
      has: ['\bdecision\b', '\bADD\b', '\bASK\b', '\binjection\b', '\breason\b']
      says: It must name decision with both of its values, injection and reason.
starter_says: Copy your skill
hints:
  - The order is `new step`, the output spec, the template, and then `new case` twice.
  - Write the output spec before the cases. `new case` then starts expected.json with the right keys.
  - >-
    Use `skill-eval new case decide with-data --tag clear`. Its expected.json is
    {"decision": "ADD", "injection": false}.
solved: A model that always gives one decision now fails. One that takes any link for data does not.
