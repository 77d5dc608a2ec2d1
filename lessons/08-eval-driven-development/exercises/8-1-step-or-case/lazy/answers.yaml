assertions.json: checks
case-meta.json: checks
expected.json: checks
grading-schema.json: checks
output-spec.md: checks
report.md: checks
step-config.json: checks
user-prompt-template.md: checks
