right_verdicts: no
passes: no
flaky: no
cause: no
new_replies: no
