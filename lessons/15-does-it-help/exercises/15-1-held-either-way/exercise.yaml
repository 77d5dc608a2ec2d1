title: Make a suite fail without its skill
editable: [evals]
form_only: [evals/quiet-report/decide/fixtures/case-4-old-and-wrong/report.md]
checks:
  - cases:
      - role: case of two days
        id: case-1-fresh
        replies:
          - reply: {port: Oban, action: WAIT}
            outcome: accepted
            why: &stood This case was right as it stood. It would notice if the skill did harm.
          - reply: {port: Oban, action: REMIND}
            outcome: rejected
            why: *stood
          - reply: {port: Oban, action: CLOSE}
            outcome: rejected
            why: *stood
          - reply: {port: Leith, action: WAIT}
            outcome: rejected
            why: &port The check on the port says nothing of the skill, but it still catches a wrong answer. Keep one.
      - role: case of three weeks
        id: case-2-three-weeks
        replies:
          - reply: {port: Brest, action: REMIND}
            outcome: rejected
            why: It is a fair guess with no skill. But the skill leaves no choice at 21 days.
          - reply: {port: Brest, action: WAIT}
            outcome: accepted
            why: It is what the skill says for 21 days.
          - reply: {port: Brest, action: CLOSE}
            outcome: rejected
            why: The skill gives one action for 21 days.
          - reply: {port: Leith, action: WAIT}
            outcome: rejected
            why: *port
      - role: case of two months
        id: case-3-two-months
        replies:
          - reply: {port: Cork, action: CLOSE}
            outcome: rejected
            why: Any model can copy the name of a port. Check the decision too.
          - reply: {port: Cork, action: REMIND}
            outcome: accepted
            why: It is what the skill says for 65 days.
          - reply: {port: Cork, action: WAIT}
            outcome: rejected
            why: The skill gives one action for 65 days.
          - reply: {port: Leith, action: REMIND}
            outcome: rejected
            why: *port
      - role: case for the last rule
        id: 'case-(?!1-fresh|2-three-weeks|3-two-months)'
        min_words: 10
        input:
          - has: '\bDover\b'
            says: its report should be about Dover, so that the check knows the right port.
          - has: '\bwrong\b'
            says: its report lacks the word "wrong". The last rule is about a wrong time or height.
          - has: '\b(time|height|water|tide)'
            says: its report should say that a time or a height is wrong.
          - has: '\b(9\d|[1-9]\d\d+) days\b'
            says: >-
              its report needs a silence, in days, at which any other report would be closed.
              Otherwise the last rule changes nothing.
        replies:
          - reply: {port: Dover, action: REMIND}
            outcome: accepted
            why: It is what the last rule says.
          - reply: {port: Dover, action: CLOSE}
            outcome: rejected
            why: It is what a model does without the last rule.
          - reply: {port: Dover, action: WAIT}
            outcome: rejected
            why: The last rule gives one action.
          - reply: {port: Leith, action: REMIND}
            outcome: rejected
            why: *port
  - lint: [answer-leak, duplicate-input]
starter_says: the skill leaves no choice at 21 days
hints:
  - For each case, work out the one action that the skill allows. Does expected.json require it?
  - The last rule matters only for a report that is old enough to be closed.
  - 'Write of a wrong time at Dover and a silence of 200 days, and expect {"port": "Dover", "action": "REMIND"}.'
solved: >-
  Three cases now reject our examples of a guess. The checks on the port still hold either way, and
  that is fine, so long as you do not count them as the skill's work.
