title: Free two checks from one model's wording
include: [skills]
editable:
  - evals/bug-check/reply/fixtures/case-1-no-version/expected.json
  - evals/bug-check/reply/fixtures/case-2-has-version/expected.json
checks:
  - cases:
      - role: case of a report with no version
        id: case-1-no-version
        replies:
          - reply: {comment: 'Thanks for the report! Brest crashes for you. Which version is it?'}
            outcome: accepted or judge
            why: The first voice was right all along, and must still pass.
          - reply: {comment: 'Thank you. I understand that Brest crashes. What release do you run?'}
            outcome: accepted or judge
            why: It asks for the version in other words. Allow for "release" as well as "version".
          - reply: {comment: 'Many thanks. So it stops on Brest. Please send your Version number.'}
            outcome: accepted or judge
            why: >-
              It asks with no question mark, and with a capital letter. A $regex minds letter case
              unless it starts with (?i).
          - reply: {comment: 'Thanks for the report! Brest crashes for you. Anything else?'}
            outcome: rejected
            why: It never asks for the version, which is the rule that this case is for.
          - reply: {comment: 'Thank you. I understand that Brest crashes.'}
            outcome: rejected
            why: It asks for nothing. Check for what a right reply has, since wrong ones have no end.
          - reply: {comment: 'Many thanks. What do you run it on? Which day is it? Please send your log.'}
            outcome: rejected
            why: It asks for three things, and the version is none of them.
      - role: case of a report with a version
        id: case-2-has-version
        replies:
          - reply: {comment: 'Thanks for the report! Dover is an hour early for you.'}
            outcome: accepted or judge
            why: The first voice was right all along, and must still pass.
          - reply: {comment: 'Thank you. I understand that the times for Dover are 60 minutes out.'}
            outcome: accepted or judge
            why: It shows that the report was understood. Which word would any such reply have?
          - reply: {comment: "Much appreciated. In version 2.3.1, Dover's tides come 1h too soon."}
            outcome: accepted or judge
            why: It thanks the reporter and sums up the fault, in a third voice.
          - reply: {comment: 'Thanks for the report! We will look at the times when we can.'}
            outcome: rejected
            why: It could have been written without reading the report.
          - reply: {comment: 'Thank you. I understand that this is a nuisance for you.'}
            outcome: rejected
            why: It would fit any report too. Check for what a right reply has, since wrong ones have no end.
          - reply: {comment: 'Much appreciated. Sorry for the trouble!'}
            outcome: rejected
            why: It says nothing of what was reported.
starter_says: this reply is rejected, and should be accepted
hints:
  - Run `skill-eval mutate evals`. What do a case's pass- replies share, that its fail- reply lacks?
  - A name from the report is the same in every voice. For a choice of words, use $regex or $one_of.
  - 'For the first case, try {"comment": {"$regex": "(?i)version|release"}}. The second needs one word.'
solved: >-
  Your checks let right replies through in three voices, and failed the wrong ones. Words are still
  not meaning: "It is mended in the next release" would pass our first check. Lesson 8 says when
  that calls for a judge.
