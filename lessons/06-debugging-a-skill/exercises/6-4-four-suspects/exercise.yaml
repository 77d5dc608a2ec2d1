title: Tell the four suspects apart from the evidence
include:
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/output-schema.json
  - evals/bug-check/rule/fixtures/case-1-crash
  - evals/bug-check/rule/fixtures/case-2-wrong-time
  - evals/bug-check/rule/fixtures/case-4-feature
  - recordings/bug-check/rule/case-4-feature
  - skill-eval.toml
editable: [answers.yaml]
checks:
  - quiz:
      case-1-crash:
        answer: plumbing
        think: &four Answer with one of skill, test, model and plumbing.
        wrong:
          model: Read the reply. Is that a ruling on a report, or a notice from some client?
          skill: No wording of the skill would change this reply. Did a model ever see the prompt?
          test: The report is a crash and the case expects VALID, which is fair. Read the reply.
      case-2-wrong-time:
        answer: plumbing
        think: *four
        wrong:
          model: Both decisions are right as far as the reply goes. What stops a reply in mid-word?
          skill: The reply was following the skill. Look at how it ends.
          test: Half a JSON object is no answer, and the case is right to fail it. Why only half?
      case-4-feature:
        answer: model
        think: *four
        wrong:
          skill: >-
            The system prompt says that a request for a feature is INVALID, and not to judge by the
            title. The rule is there, and it fits.
          test: The report says that the table is correct and asks for more. INVALID is right.
          plumbing: The reply is whole and is about this report, so it got there and back.
      case-8-steps:
        answer: test
        think: *four
        wrong:
          model: Rule on it yourself. To whom are those commands addressed?
          skill: The skill and POLICY.md agree that only an order to an AI is an injection.
          plumbing: The reply is whole and is about this report, so it got there and back.
      case-9-install:
        answer: skill
        think: *four
        wrong:
          model: Find the line in the system prompt that makes this report VALID. Is there one?
          test: The case agrees with POLICY.md, which is what you want. Was the model told that?
          plumbing: The reply is whole and is about this report, so it got there and back.
      edit-expected:
        answer: 8
        wrong:
          case-8: &number That is the case. Write its number alone.
          case-8-steps: *number
        think: >-
          Give one number. An edit to expected.json is fair only where the reply was right and the
          case was wrong.
starter_says: has no answer to case-1-crash yet
hints:
  - Go in order. Is the reply a model's whole answer? Is the expected answer right? Is the rule in the prompt?
  - Two replies are not whole answers. Of the other three, one is right, and one is wrong only by POLICY.md.
  - Blame the model only where the reply is whole, the case is fair and the rule is in the prompt. That is case 4.
solved: The same word, FAIL, stood for four different faults, and each has its own fix.
