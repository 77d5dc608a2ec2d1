# The case
report.md: "Input"
expected.json: "answer"
case-meta.json: "TAGS"

# The step
step-config.json: 'pointer'
output-spec.md: format  # the model reads this
user-prompt-template.md: "wrapper"
grading-schema.json: "prose"
assertions.json: "checks"
