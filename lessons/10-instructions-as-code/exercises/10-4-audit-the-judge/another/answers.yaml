votes_help: "No"
low_rate: Specificity
wrongly_passed: "3"
