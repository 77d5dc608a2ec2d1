# How many replies did the judge pass that you failed? A number.
wrongly_passed: 3

# Which rate shows that: sensitivity or specificity?
low_rate: specificity

# Would `--votes 5` mend this judge? yes or no.
votes_help: no
