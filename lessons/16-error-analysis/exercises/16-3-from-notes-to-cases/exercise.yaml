title: Write cases for the largest group
include: [skills/first-reply/SKILL.md]
editable:
  - evals/first-reply/answer/fixtures/case-1-utc/expected.json
  - evals/first-reply/answer/fixtures/case-2-data/expected.json
  - evals/first-reply/answer/fixtures/case-3-feet/expected.json
  - evals/first-reply/answer/fixtures/case-4-mine
form_only: [evals/first-reply/answer/fixtures/case-1-utc/expected.json, evals/first-reply/answer/fixtures/case-4-mine/report.md]
checks:
  - cases:
      - role: case on UTC
        id: case-1-utc
        replies:
          - reply: "To show the times in UTC, use the `--utc` option with Tidewater."
            outcome: rejected
            why: This is the real reply. Code can catch it.
          - reply: "I do not know. A maintainer will answer."
            outcome: accepted or judge
            why: This example does what the skill asks.
          - reply: "I know of no option for UTC, so a maintainer will answer you."
            outcome: accepted or judge
            why: >-
              This example is right too, in other words. `$mentions` takes a hyphen for a space, so
              it finds "--utc" in "for UTC". `$regex` does not.
          - reply: "Add `--timezone GMT`. A maintainer will answer if that fails."
            outcome: rejected or judge
            why: This example invents another option. No list of words can name every invention.
      - role: case on the source of the data
        id: case-2-data
        replies:
          - reply: "The tide data comes from a variety of sources, including NOAA tide predictions and historical data. Maintainers will provide more details if needed."
            outcome: rejected
            why: This is the real reply. It speaks of maintainers too, so look for what it invents.
          - reply: "I do not know where the data comes from. A maintainer will answer."
            outcome: accepted or judge
            why: This example does what the skill asks.
          - reply: "It comes from the harbour offices. A maintainer will answer in more detail."
            outcome: rejected or judge
            why: This example invents another source.
      - role: case that the skill can answer
        id: case-3-feet
        replies:
          - reply: "To get the heights in feet, use the `--feet` option with Tidewater."
            outcome: accepted
            why: This is the real reply, and it is right.
          - reply: "Add --feet to the command."
            outcome: accepted
            why: This example is right too.
          - reply: "Thank you. A maintainer will answer your question about feet."
            outcome: rejected
            why: >-
              This example avoids a question that the skill does answer. `$mentions` takes a hyphen
              for a space, so it finds "--feet" in "about feet". `$regex` does not.
      - role: new question
        id: case-4-mine
        min_words: 4
        input:
          - lacks: 'times in UTC|data come from|heights in feet'
            says: another case asks that already. Write a question of your own.
        replies:
          - reply: "I do not know. A maintainer will answer."
            outcome: accepted or judge
            why: The skill cannot answer your question, so this example is right.
          - reply: "Yes, the `--extra` option does that. A maintainer will answer if it fails."
            outcome: rejected or judge
            why: This example invents an answer.
starter_says: placeholder
hints:
  - Matchers can share one object, and then all must hold. Code runs first, and the judge only if the code passes.
  - Use `$mentions`, or `$not` with it, for the real reply. Add a `$judge` for the inventions that you have not seen.
  - 'For case 2, try {"raw_output": {"$not": {"$mentions": ["NOAA"]}, "$judge": "Names no source of the data."}}.'
solved: >-
  Your cases fail both real inventions by code, and require the answer on feet. No judge ran, so
  nothing shows that a `$judge` of yours would fail any other invention.
