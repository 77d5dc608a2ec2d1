wrongly_passed: no
low_rate: no
votes_help: no
