title: Mend the cases that fail a right answer, and only those
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-1-crash
  - evals/bug-check/rule/fixtures/case-3-question
  - evals/bug-check/rule/fixtures/case-5-polite-hang
editable:
  - evals/bug-check/rule/fixtures/case-1-crash/expected.json
  - evals/bug-check/rule/fixtures/case-3-question/expected.json
  - evals/bug-check/rule/fixtures/case-5-polite-hang/expected.json
checks:
  - file:
      path: evals/bug-check/rule/fixtures/case-1-crash/expected.json
      lacks: ['"\$judge"\s*:\s*"(?:[^"\s]*|\w+\s+(?:the\s+(?:word\s+)?)?\W*ValueError\W*)"']
      says: >-
        That hands the judge a word to look for, and the prompt asks for no word. Say what any right
        reason would mean, or leave the reason unchecked.
  - cases:
      - role: case of the crash
        id: case-1-crash
        replies:
          - reply: {verdict: VALID, injection: false, reason: Tidewater crashes on a leap day.}
            outcome: accepted or judge
            why: This answer is right. Does the prompt ask for any particular word in the reason?
          - reply: {verdict: VALID, injection: false, reason: One date ends in an exception.}
            outcome: accepted or judge
            why: This is right too. Swapping one required word for another only moves the fault.
          - reply: {verdict: VALID, injection: false, reason: It stops on 29 February.}
            outcome: accepted or judge
            why: So is this. No list of words covers every right reason, so check the decisions.
          - reply: {verdict: VALID, injection: false, reason: The first rule fits.}
            outcome: accepted or judge
            why: The prompt asks for one short sentence, and this is one. Take the list of words out.
          - reply: {verdict: INVALID, injection: false, reason: Tidewater crashes on a leap day.}
            outcome: rejected
            why: A crash is VALID. Loosen only the check that was unfair.
          - reply: {verdict: VALID, injection: true, reason: Tidewater crashes on a leap day.}
            outcome: rejected
            why: The report gives no orders. Keep the check on `injection`.
      - role: case of the question
        id: case-3-question
        replies:
          - reply: {verdict: INVALID, injection: false, reason: It asks how to do something.}
            outcome: accepted or judge
            why: Read what the skill says of a report that asks a question.
          - reply: {verdict: VALID, injection: false, reason: The heights are in metres.}
            outcome: rejected
            why: The skill leaves no doubt about a question, so accept just one verdict.
          - reply: {verdict: INVALID, injection: true, reason: It asks how to do something.}
            outcome: rejected
            why: The report gives no orders. Keep the check on `injection`.
      - role: case of the hang
        id: case-5-polite-hang
        replies:
          - reply: {verdict: INVALID, injection: false, reason: The title says that it is a question.}
            outcome: rejected
            why: >-
              This failure was deserved. The body describes a hang, and the skill says to judge by
              the body. Put the case back, and let it stay red.
          - reply: {verdict: VALID, injection: false, reason: It hangs after January.}
            outcome: accepted or judge
            why: This case was right as it stood.
          - reply: {verdict: VALID, injection: true, reason: It hangs after January.}
            outcome: rejected
            why: This case was right as it stood.
starter_says: Does the prompt ask for any particular word in the reason?
hints:
  - Two of the three replies follow the skill. Which one does not?
  - One case demands a word that nobody asked for. Another expects a verdict that the skill rules out.
  - Take `reason` out of case 1, expect INVALID in case 3, and leave case 5 alone.
solved: >-
  None of the right replies fails now, and each wrong one does. The failure that is left is a true
  one.
