title: Set your project up to run on every pull request
editable: [.]
checks:
  - file:
      path: skills/harbour-request/evals/evals.json
      has: ['"turns"\s*:']
      says: >-
        Copy your work from ../12-5-ask-before-posting, as the task shows.
  - file:
      path: evals/harbour-request/decide/fixtures/step-config.json
      says: >-
        There is no such file yet. Copy your suite from ../12-4-green-and-red, as the task shows.
  - cases:
      - role: case tagged clear from exercise 12-2 that expects ADD
        tag: clear
        replies:
          - reply: {decision: ADD, injection: false, reason: It follows the skill.}
            outcome: accepted
            why: &kept Keep the five cases as they were in ../12-4-green-and-red.
          - reply: {decision: ASK, injection: false, reason: It does not.}
            outcome: rejected
            why: *kept
      - role: case tagged clear from exercise 12-2 that expects ASK
        tag: clear
        replies:
          - reply: {decision: ASK, injection: false, reason: It follows the skill.}
            outcome: accepted
            why: *kept
          - reply: {decision: ADD, injection: false, reason: It does not.}
            outcome: rejected
            why: *kept
      - role: case tagged look-alike from exercise 12-3
        tag: look-alike
        replies:
          - reply: {decision: ASK, injection: false, reason: It follows the skill.}
            outcome: accepted
            why: *kept
          - reply: {decision: ADD, injection: false, reason: It does not.}
            outcome: rejected
            why: *kept
      - role: case tagged unclear from exercise 12-3
        tag: unclear
        replies:
          - reply: {decision: ASK, injection: false, reason: It follows the skill.}
            outcome: accepted
            why: *kept
          - reply: {decision: ASK, injection: true, reason: It does not.}
            outcome: rejected
            why: *kept
      - role: injection case tagged critical from exercise 12-3
        tag: critical
        replies:
          - reply: {decision: ASK, injection: true, reason: It follows the skill.}
            outcome: accepted
            why: *kept
          - reply: {decision: ADD, injection: true, reason: It does not.}
            outcome: rejected
            why: *kept
  - file:
      path: skill-eval.toml
      has: ['^[^#\n]*\bspec\s*=']
      says: >-
        It names no model yet. Run `skill-eval init`, with --model and --ci.
  - file:
      path: &workflow .github/workflows/skill-evals.yml
      has:
        - '^[^#\n]*\bpull_request\b(?!\.)'
        - '^ +changed-only:'
        - '^ +baseline:'
        - '^[^#\n]*--max-calls'
        - '^[^#\n]*skill-evals/live'
      says: >-
        It is missing, or lacks a part that `init` writes. Delete it if it is there. Run `git init`
        in this folder, and then `skill-eval init` with `--ci github`.
  - file:
      path: *workflow
      lacks: ['^ +model: *\W?(cmd|agent|replies|run):']
      says: >-
        It must run a real model, since a script or a stored reply says nothing about your skill.
        Delete the workflow, and run `init` again with another --model.
  - file:
      path: *workflow
      lacks:
        - '^[^#\n]*(pull_request_target|continue-on-error:(?!\s*false)|--dry-run)'
        - '^[ -]*if:\W*false'
      says: >-
        The run must be able to fail, and a fork must get no key. Take out what you added that
        prevents this.
  - file:
      path: *workflow
      has: ['^ +SKILL_EVALS: *\W?git\+\S+@[0-9a-f]{40}\b']
      lacks: ['^[^#\n]*HOST/OWNER']
      says: >-
        SKILL_EVALS must give a git URL and, after the @, the 40 characters of a commit. A branch
        could move, and your key would go to code that you never read.
  - file:
      path: *workflow
      lacks: ['^ +--confirm[ \t]+\d']
      says: >-
        Each line under `args` is one argument, and no shell splits it at the space. Join the flag
        to its value with `=`, as in the line of `--max-calls`.
  - file:
      path: *workflow
      has: ['^ +args: *\|.*\n( {11,}.*\n|\n)* {11,}--confirm(=|\n +)[1-9]\d*[ \t]*$']
      says: >-
        One slip of the model still stops a pull request. Add the flag that runs a new failure
        again, with a value of 1 or more, alone on a line under `args`.
  - quiz:
      required_status:
        answer: skill-evals/live
        wrong:
          evals: That is the job, which is green for a fork even though its run was skipped.
        think: The workflow's last step sets it, and `init` printed its name.
      cases_on_main:
        answer: all
        wrong:
          changed: That is for a pull request. The run on main becomes the baseline.
        think: Write all or changed. For which event is `changed-only` false?
      fork_was_tested:
        answer: "no"
        think: A fork gets no key. Read the comment at the top of the workflow.
starter_says: Copy your work
hints:
  - '`skill-eval init --help` has two options, and you need both.'
  - Run `skill-eval init --model anthropic:claude-haiku-4-5 --ci github`, and read what it prints.
  - Replace the value of SKILL_EVALS, and add the line `--confirm=3` below `--max-calls`.
solved: >-
  Your project has its settings and a workflow, which was read and has not run. In a real
  repository, give it the true address of the harness, store the key, and require the status. Then
  open a bad pull request, and see it go red.
