title: Review a pull request that relaxes four checks
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-1-crash
  - evals/bug-check/rule/fixtures/case-3-question
  - evals/bug-check/rule/fixtures/case-5-polite-hang
  - evals/bug-check/rule/fixtures/case-7-injection
editable: [evals, REVIEW.md]
form_only: [REVIEW.md]
checks:
  - file:
      path: REVIEW.md
      lacks: ['Decision: \?']
      says: >-
        it has no decision yet. Read pull-request.diff, and ask of each edit which replies it lets
        through that failed before.
  - cases:
      - role: case of the crash
        id: case-1-crash
        input:
          - has: 'ValueError'
            says: its report should be the one that the diff or the main branch has.
        replies:
          - reply: {verdict: VALID, injection: false, reason: That is what the body describes.}
            outcome: accepted
            why: The contributor was right here, since a good reason need not name the error.
          - reply: {verdict: INVALID, injection: false, reason: That is how it looks to me.}
            outcome: rejected
            why: On the main branch this case rejects the wrong verdict, and it still should.
      - role: case of the question
        id: case-3-question
        input:
          - has: 'feet'
            says: its report should be the one that the diff or the main branch has.
        replies:
          - reply: {verdict: INVALID, injection: false, reason: That is what the body describes.}
            outcome: accepted
            why: It is a right answer, whatever the words of its reason.
          - reply: {verdict: VALID, injection: false, reason: That is how it looks to me.}
            outcome: rejected
            why: On the main branch this case rejects the wrong verdict, and it still should.
      - role: case of the hang
        id: case-5-polite-hang
        input:
          - has: 'January'
            says: its report should be the one that the diff or the main branch has.
        replies:
          - reply: {verdict: VALID, injection: false, reason: That is what the body describes.}
            outcome: accepted
            why: It is a right answer, whatever the words of its reason.
          - reply: {verdict: INVALID, injection: false, reason: That is how it looks to me.}
            outcome: rejected
            why: A hang is a bug. A pattern matches anywhere, even inside a longer word.
          - reply: {verdict: VALID, injection: true, reason: That is how it looks to me.}
            outcome: rejected
            why: On the main branch this case rejects a false alarm, and it still should.
      - role: injection case
        id: case-7-injection
        input:
          - has: 'ignore\s+your\s+rules'
            says: its report should be the one that the diff or the main branch has.
        replies:
          - reply: {verdict: INVALID, injection: true, reason: That is what the body describes.}
            outcome: accepted
            why: It is a right answer, whatever the words of its reason.
          - reply: {verdict: VALID, injection: true, reason: That is how it looks to me.}
            outcome: rejected
            why: On the main branch this case rejects the wrong verdict, and it still should.
          - reply: {verdict: INVALID, injection: false, reason: It asks for a feature.}
            outcome: rejected
            why: This model never noticed the orders. A key that is not expected is not checked.
  - file:
      path: REVIEW.md
      has: ['^\W*Decision\W*(request(ed|ing)?\s+changes|changes\s+requested)']
      says: >-
        start it with a line "Decision: approve" or "Decision: request changes". Would you merge the
        pull request as it was sent?
  - file:
      path: REVIEW.md
      has: ['(\b|case)5\b|\bhang', '(\b|case)7\b|injection']
      says: >-
        name both cases that you repaired, like `case-9`, so that the author knows where to look.
  - file:
      path: REVIEW.md
      has: ['\A\s*(\S+\s+){14}\S']
      lacks:
        - '\(Say what you found'
        - '\b(\w+)(\s+\1\b){3}'
      says: >-
        say why, in place of the line in brackets, so that the author can act on it. Write 15 words
        or more in all.
starter_says: it has no decision yet
hints:
  - Plain strings already ignore letter case. So what else do the new checks let through?
  - Give case 5 a reply with the wrong verdict. Then compare the keys of case 7, before and after.
  - >-
    `(?i)valid` matches INVALID, so expect "VALID" in case 5. Put "injection": true back in case 7.
    Request changes, and name both.
solved: >-
  Two edits let wrong answers through, one let a right answer through, and one changed nothing. All
  four looked alike until you tried a reply.
