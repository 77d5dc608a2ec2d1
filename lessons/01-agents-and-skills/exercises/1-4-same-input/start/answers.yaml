# How many of the three replies have the right value in "verdict"? (a number, in digits)
right_verdicts: "?"

# How many of them pass the case? (a number, in digits)
passes: "?"

# Is the case flaky in this run? (yes or no)
flaky: "?"

# What made the replies differ? (skill, report, memory or chance)
cause: "?"

# If you run the same command again, will you see new replies? (yes or no)
new_replies: "?"
