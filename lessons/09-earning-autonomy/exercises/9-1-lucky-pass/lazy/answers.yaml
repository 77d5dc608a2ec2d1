passes_when_asked_once: 1
flaky_case: 1
passes_two_of_three: 1
figure_for_acting_alone: 1
percent_clean: 1
