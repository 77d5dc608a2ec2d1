passes_when_asked_once: 1
flaky_case: 3
passes_two_of_three: 0
figure_for_acting_alone: pass^3
percent_clean: 51
