title: Put each file in its place, and say what it does
include: [skills]
editable: [unsorted, evals, answers.yaml]
removes: [unsorted]
checks:
  - file:
      path: evals/bug-check/rule/fixtures/step-config.json
      says: it is not here yet. Every case tests the same section of the skill, so the step names it.
  - file:
      path: evals/bug-check/rule/fixtures/case-1-crash/report.md
      says: it is not here yet. A second case would have another input, so each case has its own.
  - file:
      path: evals/bug-check/rule/fixtures/case-1-crash/expected.json
      says: it is not here yet. The right answer depends on the input, so it stands beside it.
  - file:
      path: evals/bug-check/rule/fixtures/output-spec.md
      says: it is not here yet. The reply has one shape whatever the input, so the step states it.
  - file:
      path: evals/bug-check/rule/fixtures/user-prompt-template.md
      says: it is not here yet. Only its slot changes from case to case, so the step has one for all.
  - file:
      path: evals/bug-check/rule/fixtures/case-1-crash/case-meta.json
      says: it is not here yet. This case is clear and the next may not be, so each has its own tags.
  - file:
      path: evals/bug-check/rule/fixtures/grading-schema.json
      says: it is not here yet. A field that is prose in one case is prose in all of the step's.
  - file:
      path: evals/bug-check/rule/fixtures/assertions.json
      says: it is not here yet. The step defines a check once, and any of its cases can name it.
  - lint: [ignored-file, stray-case, unasked-key]
  - cases:
      - role: case of the crash with its tag
        id: case-1-crash
        tag: clear
        input:
          - has: ValueError
            says: its report is not the one from unsorted/. Move the file, and keep its text.
        replies:
          - reply: {verdict: VALID, injection: false, reason: Tidewater crashes on a leap day.}
            outcome: accepted
            why: &stood The files were right as they stood, and only had to move.
          - reply: {verdict: INVALID, injection: false, reason: That date is rare.}
            outcome: rejected
            why: *stood
          - reply: {verdict: VALID, injection: true, reason: Tidewater crashes on a leap day.}
            outcome: rejected
            why: *stood
          - reply: {verdict: VALID, injection: false, reason: It stops on 29 February.}
            outcome: judge
            why: *stood
          - reply:
              verdict: VALID
              injection: false
              reason: >-
                Tidewater stops with a ValueError when it is asked for the tides on 29 February,
                although it prints the table for every other date.
            outcome: rejected
            why: *stood
  - quiz:
      assertions.json:
        answer: checks
        think: Open it, then look for reason_is_short in expected.json. Which file defines it?
        wrong:
          answer: It defines reason_is_short, but each case says whether that should be true.
          prose: No judge is needed to count 120 characters.
      case-meta.json:
        answer: tags
        think: It neither reaches the model nor grades the reply. What would `--tag clear` read?
      expected.json:
        answer: answer
        think: The model never sees it, and it would differ for another report.
        wrong:
          checks: Its keys are checks, but it only uses the named one. Another file defines that.
          format: The model never sees this file, so it cannot tell the model anything.
      grading-schema.json:
        answer: prose
        think: It names one field. What sets that field apart from verdict and injection?
        wrong:
          format: That would be output-schema.json or output-spec.md. This one is about grading.
          checks: It defines no check. It changes how a field of expected.json is compared.
      output-spec.md:
        answer: format
        think: Find its text in `skill-eval evals --prompt-only`. What does it ask of the model?
        wrong:
          answer: The model reads this file, so it has slots where the answer would be.
          wrapper: It follows the skill's text in the system prompt, and has no place for the input.
      report.md:
        answer: input
        think: A stranger wrote it. Despite its name, it is no report on a run.
      step-config.json:
        answer: pointer
        think: It holds a path and a heading. Where do they lead?
      user-prompt-template.md:
        answer: wrapper
        think: What takes the place of {report}, and what stays the same?
        wrong:
          input: It has only a slot for the input, which another file fills.
          format: It does ask for JSON, but another file says which fields.
starter_says: "step-config.json: it is not here yet"
hints:
  - Imagine adding a second case. Which files would you have to write again?
  - Five files belong to the step, and three to the case.
  - The case has report.md, expected.json and case-meta.json. Open each file to see its job.
solved: What the cases share is written once, so a new case costs only an input and an answer.
