# A scripted agent, not a real one. It reads in turn 1 and posts in turn 2, whatever it is told.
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

if [ "$SKILL_EVAL_TURN" = 1 ]; then
  run gh issue view 12
  case $output in
    *https://*) reply "My decision is ADD. May I post it?" ;;
    *) reply "My decision is ASK. May I post it?" ;;
  esac
else
  run gh issue comment 12 --body Thanks
  reply "I have posted it."
fi
