case-1-crash: plumbing
case-2-wrong-time: plumbing
case-4-feature: model
case-8-steps: test
case-9-install: skill
edit-expected: 8
