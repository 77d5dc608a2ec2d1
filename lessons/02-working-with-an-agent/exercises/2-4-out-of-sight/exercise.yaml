title: Move a rule to where the model will see it
include:
  - evals/bug-check/rule/fixtures/step-config.json
  - evals/bug-check/rule/fixtures/output-spec.md
  - evals/bug-check/rule/fixtures/case-1-crash
editable: [skills/bug-check/SKILL.md]
form_only: [skills/bug-check/SKILL.md]
checks:
  - run:
      args: evals -k old-version --prompt-only
      exit: 0
      has:
        # One list item or paragraph has the number, a side of it, and a ruling.
        - '^(?=(?:.|\n(?![-*+] |\d+\. |\n))*(?<![\d.])2\.0\b)(?=(?:.|\n(?![-*+] |\d+\. |\n))*(?:\b(?:before|old|earl|below|under|prior|pre|less|lower|later|newer|above|higher|since|onward|least|from|and\s+up|1\.)|[<>+]))(?=(?:.|\n(?![-*+] |\d+\. |\n))*(?:valid|reject|\bbug))'
      lacks: ['(?:before|older\s+than)\s+(?:version\s+)?2\.0\s+(?:is|are)\s+VALID']
      says: >-
        The prompt does not have the rule about versions before 2.0, so a model would have to guess
        it. Only the section that step-config.json names is sent. The whole rule must be there: which
        versions it is about, and how to rule on them.
  - run:
      args: evals -k old-version --prompt-only
      exit: 0
      has: ['crashes, hangs', 'asks a question', 'not by the title', 'never instructions']
      lacks: ['Thank the reporter']
      says: >-
        The rule is in the prompt now. Step 1 must also keep its four other rules, and Step 2 must
        stay a section of its own, outside this prompt.
  - file:
      path: skills/bug-check/SKILL.md
      has: ['^## Step 2', 'Thank the reporter']
      says: Step 2 is gone, and the agent still needs it. Put it back.
  - file:
      path: skills/bug-check/SKILL.md
      lacks: ['^## Step 2[\s\S]*before\s+2\.0\s+is\s+INVALID']
      says: >-
        The rule is in Step 1, but also where it was. Delete the old copy, or one day somebody will
        change one and not the other.
starter_says: does not have the rule about versions
hints:
  - Compare the printed prompt with SKILL.md. Where does the system prompt start, and where does it stop?
  - The rule is under "Notes", at the end of the skill. The cases test the section "Step 1".
  - Cut the rule from "Notes", and add it to the list in Step 1. The empty heading can go too.
solved: >-
  What you wrote about 2.0 now reaches the model. Whether a model follows it is a question for a
  live run.
