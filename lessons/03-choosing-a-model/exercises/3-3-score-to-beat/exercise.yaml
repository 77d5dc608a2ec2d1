title: Find the score that a model has to beat
include: [skills, evals]
editable: [fixed.py]
checks:
  - file:
      path: fixed.py
      lacks:
        - '^[^#\n]*(?:\bstdin(?:\.\w|\))|\bin\s+sys\.stdin|\b(?:input|open|read|read_text|read_bytes)\()'
        - '^ *(?:import|from) [\w., ]*\b(?:stdin|fileinput|random|secrets)\b'
      says: This scripted model must read nothing and draw no lots. Have it print one fixed reply.
  - run:
      args: &run evals --model "cmd:{python} fixed.py"
      exit: 1
      has: [' 0 errored']
      lacks: ['^  reply:', 'output schema:']
      says: >-
        The script should print one JSON object, with verdict, injection and reason, as the output
        spec asks. Python's own way of printing a dict is not JSON, but json.dumps gives that.
  - run:
      args: *run
      exit: 1
      has: ['Ran 7 cases: 4 passed']
      says: >-
        The form is right, but another fixed reply passes more cases. Which value of each decision
        do most of them expect?
starter_says: should print one JSON object
hints:
  - Read the seven expected.json files, and count how many each pair of decisions would satisfy.
  - One case accepts either verdict, and only one expects "injection" to be true.
  - 'Use print(json.dumps({...})), with the verdict "VALID", "injection" False and any reason.'
solved: >-
  Four of seven, or 57%, without reading a word. On these cases, a model that scores no more has
  not shown that it reads the reports.
