# Which model passed more trials? (small or larger)
ahead: "?"

# On how many different reports does the comparison rest? (a number, in digits)
sample: "?"

# What does it show about the two: that one is better, that they are equal, or nothing?
# (better, equal or nothing)
shown: "?"

# Could a hundred repeats of these same cases bring the verdict "differs"? (yes or no)
more_repeats: "?"

# Which would you let rule on Tidewater's reports? (small, larger or neither)
choice: "?"
