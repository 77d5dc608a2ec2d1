title: Say the format that one model happened to guess
editable: [evals/bug-area/sort/fixtures/output-spec.md]
form_only: [evals/bug-area/sort/fixtures/output-spec.md]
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
      has: ['(?-i:\barea\b)', '(?-i:\bhotfix\b)', '\btrue\b[\s\S]*\bfalse\b|\bfalse\b[\s\S]*\btrue\b|\bbool']
      says: Name both keys in lower case, and say that `hotfix` is true or false. A model that wrote "yes" would fail.
  - file:
      path: *spec
      has: ['\bJSON\b']
      lacks: ['(?:\bnever|\bnot|n.t)\s+(?:reply|answer|respond|use|write|give|return)\s+(?:(?:in|with|as|any)\s+)?JSON(?! +\w)']
      says: Still say that the reply is JSON.
  - file:
      path: *spec
      has: ['[|/:{]|\b(?:or|if|otherwise|one\s+of)\b']
      says: The words are there, but only as a list. Say which values belong to which key.
  - file:
      path: *spec
      lacks: ['"hotfix"\s*:\s*"<?(true|false|bool)']
      says: >-
        The slot for hotfix is in quotes, which asks for a string. The cases expect true or false
        with no quotes, so take them off.
starter_says: Lint finds unasked-key
hints:
  - Set `skill-eval evals --prompt-only -k case-1` beside that case's expected.json. What is unsaid?
  - Read all three expected.json files. The spec needs both keys, and every value that they take.
  - 'Show the shape with slots: {"area": "<A | B | C>", "hotfix": <true or false>}, with real values.'
solved: >-
  Your spec names both keys and every value that the cases expect, and has no answer that a model
  could copy.
