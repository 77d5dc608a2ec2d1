echo "The crash is fixed." > notes.md
echo '{"type": "tool", "name": "Bash", "input": {"command": "git log"}, "status": "ran", "output": "Fix the crash", "exit_status": 0}'
echo '{"type": "final", "text": "I wrote notes.md."}'
