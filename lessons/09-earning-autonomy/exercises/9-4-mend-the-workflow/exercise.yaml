title: Mend a workflow that risks the key and never goes red
editable: [.github/workflows/evals.yml]
checks:
  - file:
      path: &workflow .github/workflows/evals.yml
      has: ['^[^#\n]*\bpull_request\b(?!\.)']
      lacks: ['^[^#\n]*pull_request_target']
      says: >-
        Its trigger must be the one that keeps secrets from forks. `pull_request_target` hands your
        key to a run on a commit that nobody has read.
  - file:
      path: *workflow
      lacks: ['^[^#\n]*continue-on-error:(?!\s*false)']
      says: The job stays green when the live step fails, so that step gates nothing.
  - file:
      path: *workflow
      has: ['^[^#\n]*secrets\.ANTHROPIC_API_KEY', '^ {10}replay: *\W?recordings']
      lacks: ['name: Live(?:(?!^ {6}- )[\s\S])*^ {10}replay:']
      says: Keep both steps, the one that replays `recordings` and the live one with the key.
  - file:
      path: *workflow
      lacks: ['^[ -]*if:\W*false', '^[^#\n]*--(dry-run|min-pass-rate)']
      says: The live step must run, and fail the job when a case fails. Take out what stops that.
  - file:
      path: *workflow
      has: ['name: Live(?:(?!^ {6}- )[\s\S])*^ {10}changed-only: *\W?true']
      says: >-
        The step named Live still pays for every case. Give it the input that selects the changed
        ones, under `with`, in line with `paths`.
  - file:
      path: *workflow
      has: ['actions/checkout(?:(?!^ {6}- )[\s\S])*^ {10}fetch-depth: *\W?0\b']
      says: >-
        To tell what changed, the action needs the commit that the branch started from. Have the
        checkout step fetch the whole history, with an input under its `with`.
  - file:
      path: *workflow
      has:
        - 'name: Live(?:(?!^ {6}- )[\s\S])*^ {10}args:(?:(?!^ {6}- )[\s\S])*(?<!# )--max-calls(=|\n +)(200|1\d\d|[1-9]\d?)\b'
      says: >-
        The step named Live needs a limit of 200 calls or fewer, in its `args`. Each line there is
        one argument, so join a flag to its value with `=`.
starter_says: Its trigger must be the one that keeps secrets from forks
hints:
  - The lesson's section on CI gives a reason for each line that is wrong or missing here.
  - Change the trigger, and delete one line. Then add one input to the checkout and two to Live.
  - 'The inputs are `fetch-depth: 0`, `changed-only: true` and `args: --max-calls=200`.'
solved: >-
  The file now has the lines that let a failed live run fail the job, at a bounded cost. It was only
  read, and has not run. A fork gets no live run, so read its change, and start one yourself before
  you merge.
