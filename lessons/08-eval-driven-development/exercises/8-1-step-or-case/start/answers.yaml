# Replace each ? with one of these jobs. Each is used once.
#
#   answer    says what a right reply to one input holds
#   checks    defines named checks, which code applies to a reply
#   format    tells the model what shape its reply must have
#   input     is the text that the model has to rule on
#   pointer   names the skill, and the section of it that is under test
#   prose     says which fields a judge grades by their meaning
#   tags      has the labels by which you select cases
#   wrapper   is the fixed text around each input

assertions.json: "?"
case-meta.json: "?"
expected.json: "?"
grading-schema.json: "?"
output-spec.md: "?"
report.md: "?"
step-config.json: "?"
user-prompt-template.md: "?"
