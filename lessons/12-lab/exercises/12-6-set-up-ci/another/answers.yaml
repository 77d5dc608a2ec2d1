fork_was_tested: "No"
cases_on_main: All
required_status: "skill-evals/live"
