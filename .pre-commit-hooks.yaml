- id: skill-eval-lint
  name: skill-eval lint
  description: Find faults in agent skills and their suites.
  language: python
  entry: skill-eval lint .
  # An edit to one file can break another, such as a renamed heading, so the whole project is read.
  pass_filenames: false
  always_run: true
