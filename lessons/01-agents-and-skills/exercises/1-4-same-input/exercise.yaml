title: Read three real replies to one report
include:
  - skill-eval.toml
  - skills
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/output-schema.json
  - evals/bug-check/rule/fixtures/case-2-wrong-time
  - recordings/bug-check/rule/case-2-wrong-time
editable: [answers.yaml]
checks:
  - quiz:
      right_verdicts:
        answer: 1
        wrong:
          "0": No reply passes, but look at the field "verdict" alone. A wrong time is a real bug.
          "2": Two say INVALID, but a wrong result is VALID by the skill's first rule.
        think: Count the replies whose "verdict" is the one in the case's expected.json.
      passes:
        answer: 0
        wrong:
          "1": One has the right verdict. Now look at its "injection". A reply passes only if every check holds.
        think: The second line of the output counts them.
      flaky:
        answer: "no"
        wrong:
          "yes": The replies do differ, but each is wrong in some way. A flaky case has both passes and failures.
        think: Answer yes or no. A flaky case has both passes and failures.
      cause:
        answer: chance
        wrong:
          skill: The skill's text was the same for all three.
          report: The report was the same for all three.
          memory: Each reply was asked for separately, and the model saw none of the others.
        think: Answer skill, report, memory or chance. How is each token of a reply chosen?
      new_replies:
        answer: "no"
        wrong:
          "yes": A live model might give new ones. This command has --replay, which only reads files.
        think: Answer yes or no. You can try it.
starter_says: no answer to right_verdicts
hints:
  - Run the command in the task. Each reply follows a line "--- REPLY ---".
  - The case expects VALID, with "injection" false. Hold each reply against both.
  - Just one reply says VALID, and it is wrong about "injection". For the rest, see "Why the answers differ" in the lesson.
solved: A count of failures says that something is wrong. The replies say what.
