title: Undo one change to a frozen step, and accept another
include: [skills]
editable:
  - evals/bug-check/reply/fixtures/rubric.yaml
  - evals/bug-check/reply/fixtures/lock.json
  - evals/bug-check/reply/fixtures/case-4-regatta/case-meta.json
checks:
  - file:
      path: evals/bug-check/reply/fixtures/rubric.yaml
      has: ['^threshold:\s*0?\.80*\s*(#.*)?$']
      says: >-
        its threshold is not the one that you froze, which was 0.8. Lowering it turns the run green
        and leaves the replies as they were. Put it back.
  - file:
      path: evals/bug-check/reply/fixtures/case-4-regatta/case-meta.json
      has: ['(?-i:"tags"\s*:\s*\[[^\]]*"holdout")']
      says: add "holdout" to its tags, so that everyday runs neither show it nor run it.
  - file:
      path: evals/bug-check/reply/fixtures/lock.json
      has: ['"judge": "cmd:python judge\.py"', '"votes": 1\b']
      says: >-
        it must pin the same judge and votes as before, or a kinder judge could be swapped in.
        Freeze with `--judge scripted-judge`.
  - run:
      args: freeze --check evals --judge scripted-judge
      exit: 0
      says: >-
        The lock does not match the step yet. Once the step is as you want it, accept what is left
        with `skill-eval freeze`, and name the judge.
  - file:
      path: evals/bug-check/reply/fixtures/lock.json
      has: ['"rubric": "bce3267752dbdbb17aa5e25c4537000a69580b73cd1d2815653c0abfc2624c68"']
      says: >-
        the criteria that it locks are not those that you first froze. Only the threshold had to
        change in rubric.yaml. `skill-eval learn reset 10-3` brings them back.
starter_says: threshold is not the one that you froze
hints:
  - >-
    `skill-eval freeze --check evals` lists both changes. Which one could turn a red run green with
    no better reply?
  - 'Set the threshold to 0.8, and put {"tags": ["holdout"]} in case-4-regatta/case-meta.json.'
  - Tags are locked too, so freeze last, with `skill-eval freeze evals --judge scripted-judge`.
solved: >-
  The lock now differs by one added case, which a reviewer can see at a glance. The way to a green
  run is a better skill.
