passes_when_asked_once:
flaky_case:
passes_two_of_three:
figure_for_acting_alone:
percent_clean:
