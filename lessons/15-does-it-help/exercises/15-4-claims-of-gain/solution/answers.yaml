# How many checks in your run held with and without the skill, apart from the schema checks?
# (a number, in digits)
idle: 4

# By your run's verdict, is the skill shown to help, shown to be useless, or neither?
# (helps, useless or neither)
shown: neither

# In the report, what is the fairest estimate of the winner's gain, in cases out of 20? (a number)
gain: 1

# Is 17 of 20 a fair measure of text 31? (yes or no)
text_31: no

# On which cases should they test text 31 now? (search, holdout, both or new)
next: new
