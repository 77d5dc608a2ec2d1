title: Find a suite's gaps with lint and mutate
editable: [evals]
removes: [evals/changelog/sort/fixtures/3-split-tests]
form_only: [evals/changelog/sort/fixtures/case-4-rename/report.md]
checks:
  - file:
      path: evals/changelog/sort/fixtures/output-spec.md
      has: ['"section": "<NONE \| FIXED \| CHANGED>"', '"breaking": <true or false>']
      says: Put this file back as it was. It agrees with the skill, and the gaps are in the cases.
  - lint: [stray-case, outside-choices, unasked-key, constant-field, duplicate-input]
  - mutate: true
  - cases:
      - role: case of the new option
        id: case-1-feet
        replies:
          - reply: {section: CHANGED, breaking: false}
            outcome: accepted
            why: A user notices a new option, and every old command still works.
          - reply: {section: FIXED, breaking: false}
            outcome: rejected
            why: Nothing was wrong before.
      - role: case of the tide at midnight
        id: case-2-midnight
        replies:
          - reply: {section: FIXED, breaking: false}
            outcome: accepted
            why: A wrong result is gone, and every old command still works.
          - reply: {section: CHANGED, breaking: false}
            outcome: rejected
            why: FIXED comes first among the rules that fit.
      - role: case named split-tests
        id: split-tests
        replies:
          - reply: {section: NONE, breaking: false}
            outcome: accepted
            why: A user notices nothing.
          - reply: {section: CHANGED, breaking: false}
            outcome: rejected
            why: Tests do not belong in the changelog.
      - role: case of a breaking change
        id: '/case-(?!1-feet|2-midnight|.*split-tests)[^/]*$'
        min_words: 8
        input:
          - has: '(?<!\w)--?[a-z]|option|flag|switch|argument|parameter|command|renam|remov|\bdrop|no\s+longer'
            says: its input should describe an option that is lost or renamed. Name the option.
        replies:
          - reply: {section: CHANGED, breaking: true}
            outcome: accepted
            why: A user notices a lost or renamed option, and an old command stops working.
          - reply: {section: CHANGED, breaking: false}
            outcome: rejected
            why: This case is there to catch a model that never says breaking.
          - reply: {section: NONE, breaking: true}
            outcome: rejected
            why: A change that breaks a command must reach the changelog. Expect its `section` too.
starter_says: Lint finds
hints:
  - A case is run only if its folder's name starts with `case-`. And is FIX one of the choices?
  - The output spec asks for two fields. How many of them do the cases check?
  - >-
    Add "breaking": false to the three cases. Then run `skill-eval new case changelog/sort rename`,
    describe a renamed option, and expect {"section": "CHANGED", "breaking": true}.
solved: One case never ran, one could never pass, and one field was never checked. No model was needed to find that.
