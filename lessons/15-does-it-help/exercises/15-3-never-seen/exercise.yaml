title: Hold out the queries that the search never saw
editable: [skills/bug-check/evals/triggers.json]
checks:
  - file:
      path: skills/bug-check/evals/triggers.json
      has:
        - 'A user says that high water at Brest is an hour late'
        - 'The heights for Cork are a metre too low, a pilot writes'
        - 'Someone sent a traceback from 29 February'
        - 'Rename the bug label to defect'
        - 'Write the yearly report for our sponsors'
        - 'His table for Halifax never finishes'
        - 'Fix the crash in dates\.py'
        - 'High water at Brest is sixty minutes late, a user says'
        - 'She gets a KeyError for any port with an accent'
        - 'How many issues did we close in May'
        - 'My editor crashes when I open the manual'
        - 'A sailor got an empty table for Oban\. Is that our fault'
      says: Keep all twelve queries as they were. Only add tags.
  - file:
      path: skills/bug-check/evals/triggers.json
      lacks: ['\A(?>[\s\S]*?"holdout"){12}']
      says: All twelve queries are held out, but some of them shaped the description. Read search-notes.md again.
  - run:
      args: skills --repeat 1 --model "cmd:{python} model.py" --holdout
      exit: 1
      has: ['^Holdout: ', 'Ran 12 cases: 8 passed, 4 failed']
      says: >-
        All twelve queries should run with the labels that they had, and some should have
        "tags": ["holdout"].
  - run:
      args: skills --prompt-only
      exit: 0
      has: ['CASE: .*/brest$', 'CASE: .*/leap-day$', 'CASE: .*/label$', 'CASE: .*/halifax$', 'CASE: .*/fix$', 'CASE: .*/sixty$', 'CASE: .*/count$']
      says: >-
        Your holdout has a query that is not new to this description. Reading a query uses it up. So
        does choosing by it, or editing for it, and a reworded copy is used up with it.
  - run:
      args: skills --prompt-only
      exit: 0
      lacks: ['CASE: .*/(cork|sponsors|accent|editor|blank)$']
      says: >-
        A query that nobody has used is still outside your holdout. You have few enough, so hold
        out all of them, also those that should not fire.
starter_says: some should have
hints:
  - The notes name six queries. Did each of them have an effect on which description was kept?
  - Compare the other six with those. One says the same thing in other words.
  - 'Five queries are left. Add "tags": ["holdout"] to each.'
solved: >-
  The example model passes all 7 used queries, and 1 of the 5 new ones. Only the second figure says
  anything about the next request.
