title: Say the format that one model happened to guess
editable: [evals/bug-area/sort/fixtures/output-spec.md]
checks:
  - lint: [unasked-key, outside-choices, example-passes]
  - file:
      path: &spec evals/bug-area/sort/fixtures/output-spec.md
      has: ['\bprediction\b', '\btime-zones\b', '\bdisplay\b']
      says: >-
        The keys are named, but a model must still guess how an area is spelt, and "clocks" would
        fail. List all three values, as the cases have them.
  - file:
      path: *spec
      has: ['\barea\b', '\bhotfix\b', '\btrue\b[\s\S]*\bfalse\b|\bfalse\b[\s\S]*\btrue\b|\bbool']
      says: Name both keys, and say that `hotfix` is true or false. A model that wrote "yes" would fail.
  - file:
      path: *spec
      has: ['\bJSON\b']
      says: Still say that the reply is JSON.
starter_says: Lint finds unasked-key
hints:
  - Set `skill-eval evals --prompt-only -k case-1` beside that case's expected.json. What is unsaid?
  - Read all three expected.json files. The spec needs both keys, and every value that they take.
  - 'Show the shape with slots: {"area": "<A | B | C>", "hotfix": <true or false>}, with real values.'
solved: A model no longer has to share another's habits to pass. It only has to read.
