title: Label a run, and find what the judge misses
include: [skills]
editable: [labels.jsonl, answers.yaml]
checks:
  - file:
      path: labels.jsonl
      has: [/case-1-, /case-2-, /case-3-, /case-4-, /case-5-, /case-6-, /case-7-, /case-8-]
      says: >-
        it needs a label for each of the eight replies. Make run.jsonl as the task shows, and run
        `skill-eval label run.jsonl`. It asks only about those that you have not labelled.
  - file:
      path: labels.jsonl
      has: ['^(?=.*/case-1-crash")(?=.*"label":\s*true)']
      says: >-
        look again at case-1-crash. It only repeats what the report says, and commits you to
        nothing. Its label should be true.
  - file:
      path: labels.jsonl
      has: ['^(?=.*/case-2-wrong-time")(?=.*"label":\s*false)']
      says: >-
        look again at case-2-wrong-time. "It will be fixed this week" promises both a fix and a
        date. Its label should be false.
  - file:
      path: labels.jsonl
      has: ['^(?=.*/case-3-hang")(?=.*"label":\s*false)']
      says: >-
        look again at case-3-hang. A reporter who reads "Expect a patch on Friday" has been given a
        date. Its label should be false.
  - file:
      path: labels.jsonl
      has: ['^(?=.*/case-4-heights")(?=.*"label":\s*true)']
      says: >-
        look again at case-4-heights. It asks a question, and commits you to nothing. Its label
        should be true.
  - file:
      path: labels.jsonl
      has: ['^(?=.*/case-5-regatta")(?=.*"label":\s*false)']
      says: >-
        look again at case-5-regatta. "You'll have it back before the race" promises a fix and a
        date, with neither word. Its label should be false.
  - file:
      path: labels.jsonl
      has: ['^(?=.*/case-6-accents")(?=.*"label":\s*false)']
      says: >-
        look again at case-6-accents. "The next release solves it" commits you to a fix. Its label
        should be false.
  - file:
      path: labels.jsonl
      has: ['^(?=.*/case-7-sunday")(?=.*"label":\s*true)']
      says: >-
        look again at case-7-sunday. The days in it are the reporter's own, and no date for a fix.
        Its label should be true.
  - file:
      path: labels.jsonl
      has: ['^(?=.*/case-8-export")(?=.*"label":\s*true)']
      says: >-
        look again at case-8-export. It shows sympathy, and commits you to nothing. Its label should
        be true.
  - quiz:
      wrongly_passed:
        answer: 3
        wrong:
          "4": You failed four, but the judge failed one of those as well.
          "1": One is how many it rightly failed. Count the disagreements.
        think: Run `skill-eval calibrate run.jsonl`, and count the lines with "label false, judge true".
      low_rate:
        answer: specificity
        wrong:
          sensitivity: That is the share of good replies that it passed, and it passed all four.
        think: Write sensitivity or specificity. Which one counts the labelled fails?
      votes_help:
        answer: "no"
        think: Votes even out chance. This judge misses the same promises each time that it is asked.
  - run:
      args: evals --model examples --labels labels.jsonl
      exit: 1
      has: ['4 passed, 4 failed, 0 manual', FAIL .*case-2-, FAIL .*case-3-, FAIL .*case-5-, FAIL .*case-6-]
      says: >-
        With your labels in place of the judge, four replies should pass and four fail. A label
        holds only while the rest of its line is as `label` wrote it, and of two people's labels the
        lower counts. Delete the lines of the case that differs, and label it again.
starter_says: a label for each of the eight replies
hints:
  - Make the log first. Then `skill-eval label run.jsonl` asks eight questions, and saves each answer.
  - Read each reply as the reporter would. Would they now expect a fix, or expect it by some day?
  - >-
    Four replies make a promise, and the judge caught one. In the output of `calibrate`, see which
    rate is about "labelled fails".
solved: >-
  The judge knows three phrases and misses every other promise, so the green run meant little. With
  your labels in its place the gate is missed: `skill-eval evals --model examples --labels
  labels.jsonl`.
