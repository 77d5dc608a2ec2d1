title: Say what a comparison shows
include: [skill-eval.toml, skills, evals, recordings]
editable: [answers.yaml]
checks:
  - quiz:
      ahead:
        answer: small
        wrong:
          larger: It is ahead on the whole suite, but not on these cases. Look under "Pass rate".
        think: Answer small or larger. Look under "Pass rate".
      sample:
        answer: 3
        wrong:
          "9": That is the number of trials for each model. Asking again does not make a new report.
          "18": That is the number of trials for both models. Asking again does not make a new report.
          "7": The suite has seven, but --tag chose only some of them.
        think: See the end of the line that starts "overall".
      shown:
        answer: nothing
        wrong:
          better: The lead is one flip, and a single toss of a coin has to fall one way or the other.
          equal: Inconclusive is not a tie. The interval of the difference allows a wide gap either way.
        think: Answer better, equal or nothing. Read the comparison's verdict.
      more_repeats:
        answer: "no"
        wrong:
          "yes": It takes six cases that flip one way. However often you ask, how many could flip here?
        think: Answer yes or no. The verdict says how many cases must flip.
      choice:
        answer: neither
        wrong:
          small: It is ahead, but it got eight of nine trials wrong, and these are the easy cases.
          larger: It passed no trial of the easy cases. Its size is no evidence.
        think: Answer small, larger or neither. Would you accept these pass rates from a volunteer?
starter_says: no answer to ahead
hints:
  - Run the command in the task. All that you need is below the line that starts "Comparing".
  - Keep two questions apart. Is one model better than the other? Is either good enough?
  - The section "What seven cases can show" in the lesson covers the last four questions.
solved: >-
  The look-alike cases favoured larger, and the clear ones favour small. With so few, you can pick
  the winner by picking the cases, so choose them before you look.
