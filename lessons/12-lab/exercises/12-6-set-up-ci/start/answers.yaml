# Which status must branch protection require?
required_status: "?"

# Which cases run after a merge to main: all, or changed?
cases_on_main: "?"

# A fork's pull request has a green job. Has a model seen its change? yes or no.
fork_was_tested: "?"
