title: Read the run of a description that asks for everything
include: [skill-eval.toml, skills]
editable: [answers.yaml]
checks:
  - quiz:
      implicit:
        answer: 2
        wrong:
          "4": Four queries have that tag, and four fired in all. How many of the implicit ones fired?
        think: Under "Triggers", each tag has a line of its own.
      changed:
        answer: 0
        think: Set this run's misses and false fires beside those in the lesson, under "Writing a description".
      equal:
        answer: "no"
        wrong:
          "yes": Look at the width of the intervals. Twelve queries leave room for a large difference.
        think: Answer yes or no.
      padded:
        answer: 10
        wrong:
          "50": That is the rate now. The new queries should not fire, so they count in it.
          "8": That divides by all 36 queries. Only those that should not fire count.
        think: Divide the false fires by the number of queries that should not fire, old and new.
      watch:
        answer: near-miss
        wrong:
          unrelated: That is the tag of the easy queries, and none of them fired.
          implicit: Those queries should fire, so they have a recall and no false-fire rate.
        think: Which tag do the queries have that fired and should not have?
starter_says: no answer to implicit
hints:
  - All that you need from the run is below the line that starts "Triggers".
  - The false-fire rate counts only the queries that should not fire. There are six now, and there would be thirty.
solved: >-
  On this small model, a careful description and a greedy one got the same verdicts, and "always" did
  not end the misses. Easy queries would have made either look good.
