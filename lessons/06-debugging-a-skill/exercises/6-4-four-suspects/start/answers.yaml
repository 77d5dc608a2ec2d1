# Where is the fault? Answer skill, test, model or plumbing.
case-1-crash: "?"
case-2-wrong-time: "?"
case-4-feature: "?"
case-8-steps: "?"
case-9-install: "?"

# Which one case could an edit to expected.json fairly turn green? Give its number.
edit-expected: "?"
