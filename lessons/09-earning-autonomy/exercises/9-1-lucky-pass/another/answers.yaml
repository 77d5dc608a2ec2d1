# From the three runs.
percent_clean: "51"
figure_for_acting_alone: 'Pass^3'
passes_two_of_three: "0"
flaky_case: 3  # the question about feet
passes_when_asked_once: "1"
