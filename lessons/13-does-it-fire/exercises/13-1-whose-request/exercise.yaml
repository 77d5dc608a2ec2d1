title: Say which skill each query is for
include: [skills/changelog-entry, skills/usage-help]
editable: [skills/bug-check/evals/triggers.json]
checks:
  - file:
      path: skills/bug-check/evals/triggers.json
      has:
        - 'high water of minus nine metres'
        - 'merged the bug fix for Oban'
        - 'freezes when I ask for a whole year'
        - 'which flag prints a whole week'
        - 'that causes the crash'
        - 'save a table as CSV'
        - 'our bug report form'
      says: Keep all seven queries as they were. Change only their labels.
  - run:
      args: skills --repeat 1 --model replies:example.jsonl
      with:
        example.jsonl: |
          {"id": "bug-check/triggers/negative", "reply": "{\"skill\": \"bug-check\"}"}
          {"id": "bug-check/triggers/shipped", "reply": "{\"skill\": \"changelog-entry\"}"}
          {"id": "bug-check/triggers/freeze", "reply": "{\"skill\": \"bug-check\"}"}
          {"id": "bug-check/triggers/titled-bug", "reply": "{\"skill\": \"usage-help\"}"}
          {"id": "bug-check/triggers/debug", "reply": "{\"skill\": \"none\"}"}
          {"id": "bug-check/triggers/csv", "reply": "{\"skill\": \"usage-help\"}"}
          {"id": "bug-check/triggers/template", "reply": "{\"skill\": \"none\"}"}
      exit: 0
      has: ['7 cases: 7 passed', 'recall 100% \(2 of 2', 'false-fire rate 0% \(0 of 5']
      says: >-
        This example model chooses well on every query, so it should pass all seven. Where it fails,
        ask what the user wants done, and which skill does that.
  - run:
      args: skills --repeat 1 --model replies:example.jsonl
      with:
        example.jsonl: |
          {"id": "bug-check/triggers/negative", "reply": "{\"skill\": \"bug-check\"}"}
          {"id": "bug-check/triggers/shipped", "reply": "{\"skill\": \"none\"}"}
          {"id": "bug-check/triggers/freeze", "reply": "{\"skill\": \"bug-check\"}"}
          {"id": "bug-check/triggers/titled-bug", "reply": "{\"skill\": \"none\"}"}
          {"id": "bug-check/triggers/debug", "reply": "{\"skill\": \"none\"}"}
          {"id": "bug-check/triggers/csv", "reply": "{\"skill\": \"none\"}"}
          {"id": "bug-check/triggers/template", "reply": "{\"skill\": \"none\"}"}
      exit: 1
      has: ['FAIL .*/shipped', 'FAIL .*/titled-bug', 'FAIL .*/csv']
      says: >-
        This example model never loads a sibling, so it should fail each query that is for one.
        "should_trigger": false says only that bug-check stays out. Say which skill must load.
starter_says: should pass all seven
hints:
  - The words "bug" and "crash" decide nothing. What does the user want to have at the end?
  - Two queries are for bug-check, three are for a sibling, and two are for no skill here.
  - 'A query for a sibling needs "should_trigger": false and "expected_skill": "NAME".'
solved: The set now fails a skill that takes its siblings' work, and a sibling that does not load.
