edit-expected: "8"
case-9-install: Skill
case-8-steps: "test"
case-4-feature: MODEL
case-2-wrong-time: Plumbing  # It stops in mid-word.
case-1-crash: 'plumbing'
