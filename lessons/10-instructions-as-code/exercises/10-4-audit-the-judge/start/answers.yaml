# How many replies did the judge pass that you failed? A number.
wrongly_passed: "?"

# Which rate shows that: sensitivity or specificity?
low_rate: "?"

# Would `--votes 5` mend this judge? yes or no.
votes_help: "?"
