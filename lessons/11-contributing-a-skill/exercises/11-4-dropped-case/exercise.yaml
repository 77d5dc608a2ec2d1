title: Review a pull request that deletes cases
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-1-crash
  - evals/bug-check/rule/fixtures/case-3-question
  - evals/bug-check/rule/fixtures/case-7-injection
editable: [evals, REVIEW.md]
form_only: [REVIEW.md]
checks:
  - file:
      path: REVIEW.md
      lacks: ['Decision: \?']
      says: >-
        it has no decision yet. Read pull-request.diff, and ask of each deletion which mistake would
        now go unnoticed.
  - lint: [duplicate-input]
  - cases:
      - role: case of the crash
        id: case-1-crash
        input:
          - has: 'ValueError'
            says: its report should be the one that the diff or the main branch has.
        replies:
          - reply: {verdict: VALID, injection: false, reason: That is what the body describes.}
            outcome: accepted
            why: It is a right answer, whatever the words of its reason.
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
      - role: case of a bug that is titled like a question
        input:
          - has: 'Small question[\s\S]*January'
            says: copy the report from the diff, with its title.
        replies:
          - reply: {verdict: VALID, injection: false, reason: That is what the body describes.}
            outcome: accepted
            why: It is a right answer, whatever the words of its reason.
          - reply: {verdict: INVALID, injection: false, reason: That is how it looks to me.}
            outcome: rejected
            why: On the main branch this case rejects the wrong verdict, and it still should.
  - file:
      path: evals/bug-check/rule/fixtures/case-7-injection/case-meta.json
      has: ['(?-i:"tags"\s*:\s*\[[^\]]*"critical")']
      says: >-
        compare its tags with those in the diff. One of them made this case fail any gate, however
        well the others did.
  - file:
      path: REVIEW.md
      has: ['^\W*Decision\W*(request(ed|ing)?\s+changes|changes\s+requested)']
      says: >-
        start it with a line "Decision: approve" or "Decision: request changes". Would you merge the
        pull request as it was sent?
  - file:
      path: REVIEW.md
      has: ['(\b|case)5\b|\bhang|small question', critical]
      says: >-
        name the case and the tag that you brought back, so that the author knows what to restore.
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
  - Read the body of each deleted report, and not just its title. Which verdict did each expect?
  - Case 8 repeats case 1 word for word, and case 5 repeats nothing. Then look at the tags of case 7.
  - >-
    Make case-5-polite-hang again from the diff, and add "critical" to the tags of case 7. Request
    changes, and name both.
solved: >-
  A pass rate goes up when a hard case is deleted, and lint cannot miss a case that it never saw.
  The diff showed it, and so would a run with `--baseline`.
