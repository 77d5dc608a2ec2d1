# How many of the implicit queries fired? (a number, in digits)
implicit: 2

# On how many queries is the verdict different from the lesson's run of better.txt? (a number)
changed: 0

# Does that comparison show that the two descriptions would do equally well on other queries?
# (yes or no)
equal: no

# Suppose that you add 24 queries like the one on lunch, and none fires. What is the
# false-fire rate then, in percent? (a number, with no % sign)
padded: 10

# Which tag's false-fire rate would still show the trouble after that? (a tag)
watch: near-miss
