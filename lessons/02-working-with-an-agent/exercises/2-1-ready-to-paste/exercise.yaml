title: Print one prompt, ready to paste
include: [skills, evals]
editable: [command.txt]
checks:
  - file:
      path: command.txt
      lacks: ['^[^#\n]*--(model|cli)\b']
      says: Leave out --model and --cli. With no model named, skill-eval prints the prompt.
  - run:
      args: "@command.txt"
      exit: 0
      has: ['Sorry to bother you', 'Printed 1 case;']
      says: >-
        The command should print one case, the one about a hang, and no other. Give it the path of
        that case's folder, from the folder of this exercise.
  - run:
      args: "@command.txt"
      exit: 0
      has: ['^Title: Small question']
      lacks: ['--- EXPECTED ---']
      says: >-
        That is the right case, but this output is not ready to paste. It should be the two prompts
        as plain text, without the expected answer, which a model could copy. One flag does that.
starter_says: should print one case
hints:
  - Run `skill-eval evals --quiet` to list the cases. Their folders are in evals/bug-check/rule/fixtures.
  - A path may be a single case's folder. For the flag, see "Print mode" in `skill-eval run --help-all`.
  - The case is case-5-polite-hang, and the flag is --prompt-only.
solved: That text is all that a model would know. If you have a chat to hand, paste it into a new conversation.
