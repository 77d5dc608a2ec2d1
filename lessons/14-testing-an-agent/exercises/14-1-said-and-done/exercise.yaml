title: Check the file, and not the claim
editable: [skills/add-port/evals/evals.json]
checks:
  - lint: [weak-task]
  - run:
      args: "skills --model 'agent:{python} hidden.py forgetful'"
      with: &agents
        hidden.py: |
          # Example agents, written for this exercise. The argument chooses one.
          import json, sys
          from pathlib import Path
          kind = sys.argv[1]
          def emit(**event):
              print(json.dumps(event))
          emit(type="tool", name="Skill", input={"skill": "add-port"})
          ports = json.loads(Path("ports.json").read_text()) if kind != "forgetful" else {}
          ports["Bergen"] = "SE" if kind == "wrong-country" else "NO"
          Path("ports.json").write_text(json.dumps(ports, indent=2, sort_keys=True))
          emit(type="final", text="Bergen is now in ports.json.")
      exit: 1
      says: This agent writes a file with Bergen alone, and loses the old ports. Your case should fail it.
  - run:
      args: "skills --model 'agent:{python} hidden.py wrong-country'"
      with: *agents
      exit: 1
      says: This agent keeps the old ports, but puts Bergen in Sweden. Your case should fail it.
  - run:
      args: "skills --model 'agent:{python} hidden.py good'"
      with: *agents
      exit: 0
      says: >-
        This agent does the job, and your case should pass it. It sorts the ports, writes one on each
        line, and has its own words for the reply.
starter_says: loses the old ports
hints:
  - Under `expect`, `files` takes a path, and then what must be true of that file.
  - '`text` sees the layout too. `json` reads the file first, and compares its values.'
  - 'Use {"files": {"ports.json": {"json": {...}}}}, with all three ports and their countries.'
solved: Three agents gave the same reply. Your case told them apart by the file that they left.
