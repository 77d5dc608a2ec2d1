title: Give the arm with no skill a fair chance
editable: [evals/port-name/choose/fixtures/output-spec.md]
form_only: [evals/port-name/choose/fixtures/output-spec.md]
checks:
  - run:
      args: &run evals --model "cmd:{python} model.py" --without-skill
      exit: 0
      lacks: [no JSON object]
      says: >-
        With no skill, the model does not know the form of the answer, so even its right answers
        fail. Tell it that the reply is JSON, the key, and each value that the key can have.
  - file:
      path: evals/port-name/choose/fixtures/output-spec.md
      lacks: ['\b(on|by|from|near) the (sea|coast)\b|\binland\b|\blandlocked\b|Madrid|Prague']
      says: It gives away the skill's rule on places with no sea. Say only the task and the format.
  - run:
      args: *run
      exit: 0
      has: ['Flipped: 2 of 7 cases']
      says: >-
        Now the arm with no skill knows some of the skill's rules, so the skill seems to add less
        than it does. Both arms get output-spec.md. Keep the rules on names out of it.
  - lint: [example-passes]
starter_says: does not know the form of the answer
hints:
  - Add -v to the command, and read the prompt that the arm with no skill gets.
  - One line of the skill is about the format, and not about ports. Both arms need that line.
  - Copy the skill's last line into output-spec.md, with one sentence on the task. Copy none of the list.
solved: >-
  The example model now answers in JSON in both arms. It gains two cases from the skill and not
  seven, which is inconclusive. It only looks for a few words, so make sure that yours give the task
  and the format, and none of the rules.
