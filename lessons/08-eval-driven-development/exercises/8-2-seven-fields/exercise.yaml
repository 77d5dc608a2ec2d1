title: Choose exact, judged or structural grading for seven fields
editable: [evals]
checks:
  - cases:
      - role: case of the card
        id: case-1-leap-day
        replies:
          - reply: &card
              kind: CRASH
              title: Leap day crash
              version: 2.3.1
              summary: It crashes on 29 February.
              details: "ValueError: day is out of range for month"
              impact: Anyone who asks for a leap day.
              keywords: [dates]
            outcome: accepted or judge
            why: This is the example that the case was made from, and all of it is right.
          - reply: {<<: *card, kind: HANG}
            outcome: rejected
            why: Look at kind. It is one of three labels, so code can tell that this one is wrong.
          - reply: {<<: *card, title: ValueError when the date is 29 February in Brest or any port}
            outcome: accepted or judge
            why: >-
              Look at title. It has 60 characters, which the skill allows. In expected.json, put a
              check on its length in place of its words.
          - reply: {<<: *card, title: Feb 29}
            outcome: accepted or judge
            why: Look at title. It is short, and the skill allows that.
          - reply: {<<: *card, title: Tidewater stops with a ValueError when the date is a leap day}
            outcome: rejected
            why: Look at title. It has 61 characters, and code can count them without a judge.
          - reply: {<<: *card, title: ""}
            outcome: rejected
            why: Look at title. An empty one is within any upper limit, so it needs a lower one too.
          - reply: {<<: *card, version: 2.3.10}
            outcome: rejected
            why: Look at version. It has one right value, and nearly that is another release.
          - reply: {<<: *card, summary: A leap day ends in a traceback.}
            outcome: judge
            why: Look at summary. It is right in other words, and only a judge can tell that.
          - reply: {<<: *card, summary: It crashes on every day but 29 February.}
            outcome: rejected or judge
            why: Look at summary. It has the right words and the wrong meaning.
          - reply: {<<: *card, details: "ValueError: the day is not in the month"}
            outcome: rejected
            why: >-
              Look at details. A search would not find this paraphrase, but a judge may well pass
              it. A field of this name is prose unless grading-schema.json says that it is exact.
          - reply: {<<: *card, impact: People who plan for 29 February.}
            outcome: judge
            why: >-
              Look at impact. It is right in other words, and only a judge can tell that. A field of
              this name is exact unless grading-schema.json says that it is prose.
          - reply: {<<: *card, impact: All but those who ask for a leap day.}
            outcome: rejected or judge
            why: Look at impact. It has the right words and the wrong meaning.
          - reply: {<<: *card, keywords: [calendar, february, traceback]}
            outcome: accepted or judge
            why: Look at keywords. Any one to three will do, so check how many there are.
          - reply: {<<: *card, keywords: [dates, calendar, february, traceback]}
            outcome: rejected
            why: Look at keywords. Four is too many, and code can count them without a judge.
          - reply: {<<: *card, keywords: []}
            outcome: rejected
            why: Look at keywords. The skill asks for at least one.
  - file:
      path: evals/bug-card/fill/fixtures/case-1-leap-day/expected.json
      lacks: ['"(summary|impact|\$judge)"\s*:\s*"\s*[^"\s\\]*\s*"']
      says: >-
        one word tells a judge nothing. Give each judged field a sentence: a right answer, or a
        criterion under $judge.
  - lint: [unused-assertion, ignored-file, unasked-key]
starter_says: Look at title
hints:
  - Ask of each field whether two right cards could differ in it, and if so whether code could tell right from wrong.
  - Three fields are exact, two judged and two structural. By default summary and details are prose, and the rest exact.
  - 'grading-schema.json has the form {"prose_fields": ["..."], "exact_fields": ["..."]}.'
  - >-
    In assertions.json, {"title_fits": {"type": "max_length", "field": "title", "max": 60}} is one
    limit, and the type non_empty gives the other. In expected.json, put "title_fits": true in place
    of "title". Do the same for keywords.
solved: >-
  Code settles five of the seven fields, and the other two go to a judge. No judge ran here, so the
  sentences that you give it have not been tested.
