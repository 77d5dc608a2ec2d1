right_verdicts: "1"
passes: "0"
flaky: "No"
cause: Chance
new_replies: false
