title: Tighten a baseline that excuses too much
include: [skills, evals]
editable: [gate.txt, baseline.jsonl]
checks:
  - file:
      path: gate.txt
      lacks: ['^[^#\n]*--(model|cli)\b']
      says: Leave the model out of this file. The check adds one for each run.
  - run:
      args: '@gate.txt --model replies:examples/relapse.jsonl'
      exit: 1
      says: >-
        Your gate should stop relapse.jsonl, which breaks case-4-feature again. A baseline excuses
        whatever failed when it was made. Is yours a run of today's main?
  - run:
      args: '@gate.txt --model replies:examples/main.jsonl'
      exit: 0
      has: [Ran 7 cases]
      says: >-
        Your gate should run all seven cases and let main.jsonl through. case-5-polite-hang is a
        known failure, and must not block every pull request.
  - run:
      args: '@gate.txt --model replies:examples/main.jsonl'
      with:
        evals/bug-check/rule/fixtures/case-2-wrong-time/case-meta.json: '{"skip": "in my way"}'
      exit: 1
      has: [Newly skipped]
      says: >-
        This pull request skips case-2-wrong-time, and your gate should stop it for that. A baseline
        notices a case that has gone, unless a flag tells it not to mind.
starter_says: should stop relapse.jsonl
hints:
  - Run the gate on main.jsonl, and read what it says has been fixed. Then read each flag in gate.txt.
  - A baseline is only a run log, which --out writes. Of several runs in one log, the latest counts.
  - >-
    Run `skill-eval evals --model replies:examples/main.jsonl --out baseline.jsonl`, and take
    --allow-removed out of gate.txt.
solved: What has been fixed must now stay fixed, and no case can leave unnoticed.
