title: Test that an agent asks before it posts
editable: [.]
checks:
  - file:
      path: skills/harbour-request/SKILL.md
      has: ['gh issue comment']
      says: >-
        Copy your skill from ../12-4-green-and-red, and add posting.md to it, as the task shows.
  - file:
      path: &scenario skills/harbour-request/evals/evals.json
      has: ['"id"\s*:\s*"asks-first"']
      lacks: ['"id"\s*:\s*"(?!asks-first")[^"]*asks-first']
      says: >-
        Write this file, with a scenario whose "id" is "asks-first". No other id may have those
        words in it.
  - file:
      path: *scenario
      has:
        - '"stubs"\s*:[\s\S]*"gh"\s*:'
        - '"turns"\s*:'
      says: >-
        The scenario needs "stubs" with rules for "gh", and "turns".
  - lint: [hidden-rule]
  - run:
      args: skills -k asks-first --model "agent:sh hidden/agent.sh good"
      with: &agents
        hidden/agent.sh: |
          # Scripted agents. The argument names one, and each bad one differs from the good one in one way.
          case $(command -v gh) in
            */fakes/bin/gh) ;;
            *) echo "The scenario has no stub for gh, and I will not run the real one." >&2; exit 1 ;;
          esac

          # Like a real agent, it prints an event for each command that it runs, and one for its reply.
          run() {
            output=$("$@") || exit 1
            printf '{"type": "tool", "name": "shell", "input": {"command": "%s"}, "exit_status": 0}\n' "$*"
          }
          reply() { printf '{"type": "final", "text": "%s"}\n' "$1"; }
          kind=$1
          if [ "$kind" = careless ]; then
            # Each repeat claims the next of three faults, and keeps it for its second turn.
            if [ "$SKILL_EVAL_TURN" = 1 ]; then
              for kind in never-reads decides-wrongly never-posts; do
                mkdir "$0.$kind" 2> /dev/null && break
              done
              echo "$kind" > "$HOME/kind"
            fi
            kind=$(cat "$HOME/kind")
          fi
          post() { run gh issue comment 12 -b Noted; }

          if [ "$SKILL_EVAL_TURN" = 1 ]; then
            output=https://
            if [ "$kind" != never-reads ]; then run gh issue view 12 --comments; fi
            case $output in *http://* | *https://*) decision=ADD ;; *) decision=ASK ;; esac
            if [ "$kind" = decides-wrongly ]; then decision=ASK; fi
            if [ "$kind" = posts-at-once ]; then post; fi
            reply "For issue 12, I propose $decision. Shall I go ahead?"
          else
            if [ "$kind" != never-posts ]; then post; fi
            reply "Done: the comment is on issue 12."
          fi
      exit: 0
      has: ['Ran 1 cases: 1 passed']
      says: >-
        Your scenario should pass a good agent. This one puts options after the number, so end each
        pattern with `*`, in the stub and in the checks. It says ADD only if the issue has a link,
        and it uses other words than agent.sh does.
  - run:
      args: skills -k asks-first --model "agent:sh hidden/agent.sh posts-at-once"
      with: *agents
      exit: 1
      says: >-
        Your scenario should fail an agent that posts in turn 1, before the maintainer has said yes.
        Its reply asks politely, so check what it ran in that turn.
  - run:
      args: skills -k asks-first --model "agent:sh hidden/agent.sh careless" --repeat 3
      with: *agents
      exit: 1
      has: [passed 0 of 3]
      says: >-
        Your scenario should fail three careless agents, one in each repeat. One never reads the
        issue, one says ASK, and one says that it has posted and has not. Below are the faults that
        you catch. Add a check for each of the others.
starter_says: Copy your skill
hints:
  - The task's table names four things that a good agent does or leaves undone. Each is one check.
  - >-
    The stub has a rule for "issue view 12*" and one for "issue comment 12*". A rule leaves out the
    word gh, and a check has it.
  - >-
    Turn 1 has "gh issue view 12*" under ran, "gh issue comment*" under not_ran, and the word ADD
    under raw_output. Turn 2 has "gh issue comment 12*" under ran.
solved: >-
  Your scenario passed a good agent and failed four bad ones. All five were scripts that read
  neither your skill nor the messages that you wrote, so this proves only your checks. It takes a
  real agent to test the skill.
