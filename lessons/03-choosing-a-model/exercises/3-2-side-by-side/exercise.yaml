title: Compare two models on the tricky cases
include: [skill-eval.toml, skills, evals, recordings]
editable: [command.txt]
checks:
  - file:
      path: command.txt
      has: ['^[^#\n]*--replay\b']
      says: Keep `--replay recordings`. Without it, the harness would look for running models.
  - run:
      args: "@command.txt"
      exit: 1
      has: ['Comparing small \(first\) with larger \(second\)']
      says: >-
        The command should compare small, first, with larger, second. A run ends with a comparison
        when you give --model once for each.
  - run:
      args: "@command.txt"
      exit: 1
      has: ['case-4-feature', 'case-5-polite-hang', 'Ran 2 cases', 'of 6 trials passed']
      says: >-
        Both models are in. The run should have just the two cases tagged look-alike, with three
        repeats of each, which makes six trials for a model.
starter_says: should compare small, first, with larger
hints:
  - You need a second model, a choice of cases, and repeats. See `skill-eval run --help`.
  - '`skill-eval evals --list-tags` shows the tags, and --tag chooses by one.'
  - Add `--model larger --tag look-alike --repeat 3`.
solved: >-
  Both flips favour larger, and it is still inconclusive: two tosses of a coin agree half the time.
  Exercise 3-4 picks other cases, and the lead changes hands.
