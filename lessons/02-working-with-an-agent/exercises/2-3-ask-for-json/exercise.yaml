title: Turn a vague request into an output spec
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/case-1-crash
  - evals/bug-check/rule/fixtures/case-3-question
  - evals/bug-check/rule/fixtures/case-7-injection
editable: [evals/bug-check/rule/fixtures/output-spec.md]
form_only: [evals/bug-check/rule/fixtures/output-spec.md]
checks:
  - file:
      path: &spec evals/bug-check/rule/fixtures/output-spec.md
      has: ['\bjson\b']
      lacks: ['(?:\bnever|\bnot|n.t)\s+(?:reply|answer|respond|use|write|give|return)\s+(?:(?:in|with|as|any)\s+)?JSON(?! +\w)']
      says: It does not ask for JSON yet, so a model may well answer in prose. Say what form you want.
  - file:
      path: *spec
      has: ['(?-i:\bverdict\b)', '(?-i:\binjection\b)', '(?-i:\breason\b)']
      says: >-
        Name all three fields, in lower case: verdict, injection and reason. A model cannot guess
        the names that your cases check.
  - lint: [example-passes, outside-choices, unasked-key]
  - file:
      path: *spec
      has: ['\bVALID\b', '\bINVALID\b']
      says: List both choices for the verdict, VALID and INVALID, or you may get "yes" or "probably".
  - file:
      path: *spec
      has: ['\btrue\b[\s\S]*\bfalse\b|\bfalse\b[\s\S]*\btrue\b|\bbool']
      says: Say that injection is true or false. Otherwise a model may write "none" or "no".
  - file:
      path: *spec
      has: ['[|/:{]|\b(?:or|if|otherwise|one\s+of)\b']
      says: The words are there, but only as a list. Say which choices belong to which field.
  - file:
      path: *spec
      lacks: ['"injection"\s*:\s*"<?(true|false|bool)']
      says: >-
        The slot for injection is in quotes, which asks for a string. The cases expect true or false
        with no quotes, so take them off.
starter_says: does not ask for JSON yet
hints:
  - Open an expected.json. What would a model have to be told to write those keys and values?
  - 'Ask for one JSON object, and show it with a slot for each value, as in {"size": "<S | M | L>"}.'
  - 'It can start {"verdict": "<VALID | INVALID>", "injection": <true or false>, and end with the reason.'
solved: >-
  Your spec names JSON, the three fields and their choices, and has no answer that a model could
  copy.
