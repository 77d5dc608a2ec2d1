# Which model passed more trials? (small or larger)
ahead: small

# On how many different reports does the comparison rest? (a number, in digits)
sample: 3

# What does it show about the two: that one is better, that they are equal, or nothing?
# (better, equal or nothing)
shown: nothing

# Could a hundred repeats of these same cases bring the verdict "differs"? (yes or no)
more_repeats: no

# Which would you let rule on Tidewater's reports? (small, larger or neither)
choice: neither
