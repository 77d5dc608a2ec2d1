required_status: skill-evals/live
cases_on_main: all
fork_was_tested: no
