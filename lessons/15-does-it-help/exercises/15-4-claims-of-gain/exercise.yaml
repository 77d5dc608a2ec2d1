title: Say what each claim of a gain shows
include: [skill-eval.toml, skills, evals, recordings]
editable: [answers.yaml]
checks:
  - quiz:
      idle:
        answer: 4
        wrong:
          "5": That is the number on all ten cases. Run the command in the task, with its --tag.
          "10": That total includes the schema check of each of the six cases. Leave those out.
        think: Find the line that starts "Held without the skill too".
      shown:
        answer: neither
        wrong:
          helps: Every flip favours the skill, but count them. How many does it take to rule out chance?
          useless: Too little evidence of a gain is not evidence of no gain.
        think: Answer helps, useless or neither. Read the verdict.
      gain:
        answer: 1
        wrong:
          "8": Those cases chose the winner, so that gain includes its luck.
          "5": That is text 31, and not the winner.
          "2": That sets the winner on one set of cases against the original on another.
        think: Compare the winner with the original, on cases that played no part in choosing it.
      text_31:
        answer: "no"
        wrong:
          "yes": Why does the report name text 31, and none of the other 38? Which cases chose it?
        think: Answer yes or no.
      next:
        answer: new
        wrong:
          search: The optimiser wrote its texts while it read those cases.
          holdout: Those cases chose text 31, so they are used up.
          both: Each set has had a part in writing or choosing it, and adding them does not undo that.
        think: Answer search, holdout, both or new.
starter_says: no answer to idle
hints:
  - The first two answers are below the line that starts "Comparing".
  - For each score in the report, ask whether those cases helped to choose that text.
  - A holdout on which you pick the best of many texts has become a set of search cases.
solved: >-
  The only fair figure in that report was the dull one: a gain of one case in twenty, which chance
  could easily explain.
