title: Check the file, and not the claim
editable: [skills/add-port/evals/evals.json]
checks:
  - lint: [weak-task]
  - run:
      args: "skills --model 'agent:{python} hidden.py careless' -k adds-bergen --repeat 4"
      with: &agents
        hidden.py: |
          # Example agents, written for this exercise. The argument chooses one.
          import contextlib, json, os, sys
          from pathlib import Path
          kind = sys.argv[1]
          if kind == "careless":
              # Each repeat claims the next fault.
              for kind in ["loses-Brest", "loses-Dover", "wrong-country", "wrong-port"]:
                  with contextlib.suppress(FileExistsError):
                      os.mkdir(f"{__file__}.{kind}")
                      break
          def emit(**event):
              print(json.dumps(event))
          emit(type="tool", name="Skill", input={"skill": "add-port"})
          ports = json.loads(Path("ports.json").read_text())
          ports.pop(kind.removeprefix("loses-"), None)
          ports["Oslo" if kind == "wrong-port" else "Bergen"] = "SE" if kind == "wrong-country" else "NO"
          Path("ports.json").write_text(json.dumps(ports, indent=2, sort_keys=True))
          emit(type="final", text="Bergen is now in ports.json.")
      exit: 1
      has: [passed 0 of 4]
      says: >-
        The case adds-bergen should fail four careless agents, one in each repeat. One loses Brest,
        one loses Dover, one puts Bergen in Sweden, and one adds Oslo in its place. Below are the
        faults that you catch, if any.
  - run:
      args: "skills --model 'agent:{python} hidden.py good'"
      with: *agents
      exit: 0
      says: >-
        This agent does the job, and your case should pass it. It sorts the ports, writes one on each
        line, and has its own words for the reply.
starter_says: should fail four careless agents
hints:
  - Under `expect`, `files` takes a path, and then what must be true of that file.
  - '`text` sees the layout too. `json` reads the file first, and compares its values.'
  - 'Use {"files": {"ports.json": {"json": {...}}}}, with all three ports and their countries.'
solved: Our five agents gave the same reply. Your case passed the good one, and failed the four that spoil the file.
