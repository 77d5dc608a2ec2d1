assertions.json: checks
case-meta.json: tags
expected.json: answer
grading-schema.json: prose
output-spec.md: format
report.md: input
step-config.json: pointer
user-prompt-template.md: wrapper
