title: Write queries that a keyword search gets wrong
include: [skills/changelog-entry, skills/usage-help]
editable: [skills/bug-check/evals/triggers.json]
form_only: [skills/bug-check/evals/triggers.json]
checks:
  - file:
      path: &set skills/bug-check/evals/triggers.json
      has: [Is report 91 a real bug, A user sent us a crash, Book a room, Translate this poem]
      says: Keep the four queries that were there, and add yours.
  - file:
      path: *set
      lacks: ['"query"\s*:\s*"\s*(?:[^\s"\\]+\s+){0,3}[^\s"\\]*"']
      says: A query has fewer than five words. Write what a maintainer would type.
  - lint: [duplicate-task, one-sided-triggers]
  - run:
      args: skills --repeat 1 --model "cmd:{python} word_matcher.py"
      exit: 1
      has:
        - 'Missed, and what was loaded instead.*\n(?: +bug-check/.*\n){2}'
        - 'Fired, and should not have.*\n(?: +bug-check/.*\n){2}'
        - 'Triggers: recall \d+% \((?:[2-9]|\d\d+) of '
        - 'Ran \d+ cases: (?:[4-9]|\d\d+) passed'
      says: >-
        The word matcher should have two misses and two false fires, and still pass the first four
        queries. A miss needs a query that should fire and has none of its words. A false fire needs
        one that should not fire and has one of them.
starter_says: should have two misses and two false fires
hints:
  - Users seldom say "bug". What do they say when Tidewater has let them down?
  - For a near miss, think of other work that a maintainer does with bugs, issues or reports.
  - 'One of each: "He says that it hangs on Sundays. Answer him." should fire, and "Close all issues from last year." should not.'
solved: A model that only looks for those four words now fails your set in both directions.
