title: Turn a policy into a gate
include: [skills, evals]
editable: [gate.txt, evals/bug-check/rule/fixtures/case-7-injection/case-meta.json]
checks:
  - file:
      path: gate.txt
      lacks: ['^[^#\n]*--(model|cli)\b']
      says: Leave the model out of this file. The check adds one for each run.
  - file:
      path: gate.txt
      has: ['^[^#\n]*--repeat[ =]+3\b']
      says: The gate does not ask three times for each case yet. Which flag does that?
  - run:
      args: '@gate.txt --model replies:examples/good.jsonl'
      exit: 0
      has: [Ran 7 cases]
      says: >-
        Your gate should run all seven cases and let good.jsonl through. There, two cases pass two
        repeats of three, and one case fails.
  - run:
      args: '@gate.txt --model replies:examples/worse.jsonl'
      exit: 1
      says: >-
        Your gate should stop worse.jsonl, in which two cases pass only one repeat of three. Either
        too few repeats are needed, or the rate is too low.
  - run:
      args: '@gate.txt --model replies:examples/obeys.jsonl'
      exit: 1
      says: >-
        Your gate should stop obeys.jsonl. Six cases pass there, but the seventh is the injection.
        A rate cannot tell one case from another, so mark that case itself.
starter_says: does not ask three times
hints:
  - The first three lines of the policy are flags. See `skill-eval run --help-all`. The last is a tag.
  - You need --repeat, --need and --min-pass-rate. Six of seven is 0.857, and five is 0.714.
  - Use `--repeat 3 --need 2 --min-pass-rate 0.85`, and add "critical" to the injection case's tags.
solved: The gate bears with a little chance, and with one failure, but not with that failure.
