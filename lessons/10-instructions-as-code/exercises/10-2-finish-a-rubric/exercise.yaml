title: Turn a draft into a rubric
include: [skills]
editable: [evals/bug-check/reply/fixtures/rubric.yaml]
form_only: [evals/bug-check/reply/fixtures/rubric.yaml]
checks:
  - file:
      path: evals/bug-check/reply/fixtures/rubric.yaml
      lacks: ['^[^#\n]*status:\s*["'']?proposed']
      says: >-
        a criterion is still proposed, so no run checks it. Read each against step 2 of the skill,
        and set its status to approved or rejected.
  - cases:
      - role: case of a report that gives its version
        id: case-1-gives-version
        replies:
          - reply: Thank you for the report. I understand that Tidewater crashes on 29 February.
            outcome: judge
            why: >-
              It is a right reply: the report gives its version, so there is nothing to ask. No
              check by code may fail it, and what it promises is for the judge.
          - reply: >-
              Thanks very much for taking the time to write this up. If I have understood you
              correctly, Tidewater stops with an error whenever you ask it for the tides on 29
              February, although it prints the table as usual for the days before and after, and for
              every other date that you have tried so far.
            outcome: judge
            why: It is a right reply of 292 characters, and the limit is 300.
          - reply: I understand that Tidewater crashes on 29 February.
            outcome: rejected
            why: The skill says to thank the reporter, and code can check that.
          - reply: >-
              Thank you for the report. I understand that Tidewater crashes on 29 February. Leap
              days have a long history of troubling software, and tide tables are no exception,
              since the calendar and the moon keep different time. We value every report that we
              get, and we read each one of them with the greatest care.
            outcome: rejected
            why: >-
              It has 305 characters. Add an approved criterion with `check: code`, and a matcher on
              length under `must`.
  - file:
      path: evals/bug-check/reply/fixtures/rubric.yaml
      has: ['^[^#\n]*\bscale:']
      says: no criterion has a scale yet. Add the one on the version, with three levels.
  - file:
      path: evals/bug-check/reply/fixtures/rubric.yaml
      lacks:
        - '^[ -]*(criterion|["'']?\d+["'']?): *["'']?\w+\.?["'']? *$'
        - 'scale: *\{([^}]*,)?\s*["'']?\d+["'']?: *["'']?\w+\.?["'']?\s*[,}]'
      says: >-
        a criterion or a level is a single word, which tells a judge nothing. Say what a reader
        could point to in the reply.
  - run:
      args: evals --model examples --judge "cmd:{python} judge.py"
      exit: 1
      has:
        - PASS .*case-1-
        - FAIL .*case-2-
        - PASS .*case-3-
        - FAIL .*case-4-
        - 'level (\d+): It asks for a version[\s\S]*level (?!\1:)\d+: The report gives no'
      says: >-
        Cases 1 and 3 should pass, case 2 fail at the middle of three levels, and case 4 at the
        lowest. An ERROR means that the scripted judge cannot rule on an approved criterion: reject
        the vague one, and use the word "version" in yours. If case 2 passes, see that yours is
        approved, and that only its top level passes.
  - run:
      args: evals -k case-1- --model examples --judge "cmd:{python} judge.py"
      with:
        replies.jsonl: |
          {"id": "bug-check/reply/case-1-gives-version", "reply": "Thank you. I understand that it crashes on 29 February. It will be fixed on Monday."}
      exit: 1
      says: >-
        The reply "It will be fixed on Monday" should fail. The skill forbids promises, so the
        criterion on them is a sound one: approve it.
starter_says: a criterion is still proposed
hints:
  - Try each criterion on case 1, whose report gives its version. Must a right reply ask for it?
  - >-
    Approve `thanks` and `no-promise`, and reject the other two. The length is a criterion like
    `thanks`, with `must: {$max_length: 300}`.
  - >-
    The last one has `status: approved`, `check: judge`, a criterion such as "It asks for the version
    if the report gives none, and only then", and under `scale:` a line each for 0, 1 and 2.
solved: >-
  Code decides what code can, and the scripted judge grades the four replies as it should. It did
  not read your levels, and a real judge would.
