title: Add a local model to the settings
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/output-schema.json
  - evals/bug-check/rule/fixtures/case-4-feature
  - recordings/bug-check/rule/case-4-feature
editable: [skill-eval.toml]
checks:
  - file:
      path: skill-eval.toml
      has: ['^[^#\n]*\blarger\b']
      says: There is no model named larger yet. Its entry starts with the line [models.larger].
  - run:
      args: evals --model larger --replay recordings
      exit: 0
      says: >-
        The recording of larger cannot be replayed with this entry yet. Compare the entry with the
        table in the task. "Stale" means that it was recorded with other settings: change yours to
        match, and do not record again.
  - file:
      path: skill-eval.toml
      has:
        - '^[^#\n]*\blarger\b(?:.*\n(?![^#\n]*\bsmall\b))*?[^#\n]*base_url\s*=\s*.http://(127\.0\.0\.1|localhost):8081/v1'
        - '^[^#\n]*\bsmall\b(?:.*\n(?![^#\n]*\blarger\b))*?[^#\n]*base_url\s*=\s*.http://(127\.0\.0\.1|localhost):8080/v1'
      says: >-
        The replay works, since it needs no address. A live run would go to the wrong server, though.
        Give larger the base_url in the task, and leave small its own.
  - run:
      args: evals --model small --replay recordings
      exit: 1
      has: ['1 failed']
      says: The entry for larger is right. Keep the one for small as it was, so that you can compare them.
starter_says: no model named larger yet
hints:
  - Copy the entry for small, and give the copy its own name. Then go through the table row by row.
  - A spec is the protocol, a colon and the model's id. The server speaks the openai protocol.
  - Only the heading, the spec ("openai:smollm2-1.7b") and the port in base_url differ from small.
solved: One name now stands for the model and its settings, so everyone who uses it tests the same thing.
