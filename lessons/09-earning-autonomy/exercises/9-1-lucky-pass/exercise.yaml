title: Tell a lucky pass from a reliable one
include: [skills, evals, recordings, skill-eval.toml]
editable: [answers.yaml]
checks:
  - quiz:
      passes_when_asked_once:
        answer: 1
        wrong:
          '0': That is the count with three repeats. Run it with no --repeat.
          '2': That is the larger model, from the lesson. Use --model small.
        think: Run the command in the task, and give the number before "passed" in the summary.
      flaky_case:
        answer: 3
        wrong:
          case-3-question: That is the case. Give only its number.
          '4': That one is flaky on the larger model. The small one fails it every time.
          '5': That one is flaky on the larger model. The small one fails it every time.
        think: Add --repeat 3, and read the last lines. Give only the case's number.
      passes_two_of_three:
        answer: 0
        wrong:
          '1': The flaky case passed one repeat of three, which is not two.
        think: Add --need 2 as well as --repeat 3, and read the summary.
      figure_for_acting_alone:
        answer: pass^3
        wrong:
          pass@3: >-
            That counts a case if any one reply was right. With nobody there to pick that reply, the
            wrong ones get posted too.
        think: Write pass^3 or pass@3. Which of them falls when a single reply is wrong?
      percent_clean:
        answer: 51
        wrong:
          '80': That is the chance for one reply. All three have to be right.
          '99': That is the chance that at least one is right.
          '51%': That is the figure. Leave out the percent sign.
        think: Multiply the three chances, and round to a whole number from 0 to 100.
starter_says: has no answer to passes_when_asked_once
hints:
  - Run the command three times. Add --repeat 3 the second time, and --need 2 as well the third.
  - The summary lists flaky cases by name. For the last question, work out 0.8 x 0.8 x 0.8.
solved: The one pass was luck, and only asking again could show that.
