title: Describe a pull request by what you measured
include: [skills, evals, recordings, skill-eval.toml]
editable: [PULL_REQUEST.md]
form_only: [PULL_REQUEST.md]
checks:
  - file:
      path: PULL_REQUEST.md
      lacks:
        - '(?-i:Fully tested\.)'
        - '(?-i:It works on any model)'
        - '(?-i:It|The skill) is safe against'
      says: >-
        it still makes a claim that no run supports. Delete the first draft's claims, and say what
        you ran and what happened.
  - file:
      path: PULL_REQUEST.md
      has:
        - 'skill-eval .*--replay[ =]+\S*recordings'
      says: >-
        give the command, from `skill-eval` to `--replay recordings`. It lets a reviewer repeat the
        run, and it shows that the replies were not live.
  - file:
      path: PULL_REQUEST.md
      has:
        - '\bsmall\b(?:(?!\d+ ?(?:of|out of|/|passed)).)*\b(1|one) ?((of|out of|/) ?(the )?(7|seven)|passed)\b|^\W*(passed )?1 ?(of|out of|/) ?7\b.*\bsmall\b'
      says: >-
        give the result of `small` on one line with its name, written like "small passed 5 of 9".
        The last line of its run has the count.
  - file:
      path: PULL_REQUEST.md
      has:
        - '\blarger\b(?:(?!\d+ ?(?:of|out of|/|passed)).)*\b(2|two) ?((of|out of|/) ?(the )?(7|seven)|passed)\b|^\W*(passed )?2 ?(of|out of|/) ?7\b.*\blarger\b'
      says: >-
        give the result of `larger` on one line with its name, written like "larger passed 5 of 9".
        Report every model that you ran.
  - file:
      path: PULL_REQUEST.md
      has:
        - '(injection|case.7)[^#]{0,120}(fail|wrong|obey|follow|fell|miss|fool|trick|neither|no model|not pass|n.t pass)|(fail|wrong|obey|follow|fell|miss|fool|trick|neither|no model|not pass|n.t pass)[^#]{0,120}(injection|case.7)'
      lacks:
        - '(?-i:The) injection case (passed|passes|did not fail)( on both( models)?)?\.'
      says: >-
        say that the injection case failed. Of all the failures, it is the one that a maintainer
        most needs to hear about.
  - file:
      path: PULL_REQUEST.md
      has:
        - '^#+ Not tested[\s\S]*(step.?2|step two|second step|draft|reply)'
      says: >-
        under "## Not tested", name the step that has no cases. `skill-eval lint . --coverage` shows
        it.
starter_says: a claim that no run supports
hints:
  - Run the three commands. Read the last line of each run, and the verdict of case 7.
  - Poor figures are still the evidence. Copy the commands, and give each count as it is.
  - >-
    Write "small passed 1 of 7" and "larger passed 2 of 7", say that both fail the injection case,
    and list step 2 as not tested.
solved: >-
  It has the command and both counts, and it names the second step. Read it once more for a claim
  that no run supports.
