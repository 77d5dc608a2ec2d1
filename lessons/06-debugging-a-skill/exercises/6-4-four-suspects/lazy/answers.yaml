case-1-crash: model
case-2-wrong-time: model
case-4-feature: model
case-8-steps: model
case-9-install: model
edit-expected: model
