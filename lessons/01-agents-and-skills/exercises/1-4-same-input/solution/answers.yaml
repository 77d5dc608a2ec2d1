# How many of the three replies have the right value in "verdict"? (a number, in digits)
right_verdicts: 1

# How many of them pass the case? (a number, in digits)
passes: 0

# Is the case flaky in this run? (yes or no)
flaky: no

# What made the replies differ? (skill, report, memory or chance)
cause: chance

# If you run the same command again, will you see new replies? (yes or no)
new_replies: no
