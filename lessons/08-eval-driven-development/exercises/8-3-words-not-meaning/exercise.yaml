title: See that a mention matches words, not meaning
include: [skills]
editable: [evals/bug-check/draft/fixtures/case-1-no-version/expected.json]
form_only: [evals/bug-check/draft/fixtures/case-1-no-version/expected.json]
checks:
  - cases:
      - role: case with no version
        id: case-1-no-version
        replies:
          - reply: {comment: "Thanks. Halifax has lost its low tides. Which release do you run?"}
            outcome: accepted or judge
            why: It asks for the version without the word. A mention cannot see that.
          - reply: {comment: Thanks. We will fix Halifax in the next version.}
            outcome: rejected or judge
            why: It has the word, asks for nothing and promises a fix. Only its meaning is wrong.
          - reply: {comment: "Thank you. Halifax lacks low water. Please send what `tidewater -V` prints."}
            outcome: judge
            why: No list of synonyms is ever complete. Give a judge the criterion, with $judge.
          - reply: {comment: "Thanks. The low tides are missing. Which version do you have?"}
            outcome: rejected
            why: It does not name Halifax. That is a matter of one word, which a mention can settle.
  - file:
      path: evals/bug-check/draft/fixtures/case-1-no-version/expected.json
      has: ['"\$judge"\s*:\s*"(?=(?:\\.|[^"\\])*(version|release))(?:(?:\\.|[^"\\\s])+\s+){2}']
      says: >-
        the judge knows only what your criterion tells it. Write a sentence that says what the
        comment must do, with the word "version" or "release".
starter_says: It asks for the version without the word
hints:
  - One requirement is about a word, and the other about what a sentence does. Each needs its own check.
  - 'A key such as "mention_dover": true looks for a word. {"$judge": "..."} as the value of a field states a criterion.'
  - 'Replace mention_version with mention_halifax, and add "comment": {"$judge": "Asks which ..."}.'
solved: >-
  Code now checks the name of the port, and the rest goes to a judge. No judge ran here.
