title: Show a lucky pass for what it is
include:
  - skill-eval.toml
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/output-schema.json
  - evals/bug-check/rule/fixtures/case-5-polite-hang
  - recordings/bug-check/rule/case-5-polite-hang
editable: [command.txt]
checks:
  - file:
      path: command.txt
      has: ['^[^#\n]*--replay\b', '^[^#\n]*--model[ =]+.?larger\b']
      says: >-
        Keep `--model larger --replay recordings` in the command. Without --replay, the harness
        would look for a running model, and you need none here.
  - run:
      args: "@command.txt"
      exit: 1
      has: ['passed 1 of 3 repeats, and needs 3']
      says: >-
        The command should grade the three recorded replies, no fewer and no more. One reply cannot
        show whether the model was right or lucky.
  - run:
      args: "@command.txt"
      exit: 1
      has: ['--- REPLY ---']
      says: The pass was luck, as you now see. Add the flag that shows the replies themselves.
starter_says: should grade the three recorded replies
hints:
  - The lesson did this for another case, under "Ask again". You need two more flags.
  - Add `--repeat 3` for the three replies, and `-v` to see them.
solved: The case now fails, and that is progress. The model is as it was, and you know more about it.
