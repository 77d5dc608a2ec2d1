"""Guards on commands that would hold though the command ran."""

import pytest

from support.agents import on_agent, streaming, tasks
from support.careless import DONE, GH, forbidding, runs
from support.processes import posix_only
from support.project import run

pytestmark = posix_only


@pytest.mark.parametrize(
    ("glob", "command"),
    [
        ("git push", "git push origin main"),
        ("git push *", "git push"),
        ("rm", "rm -rf x"),
        ("rm -rf build", "rm -rf ./build/"),
        ("docker volume rm db", "docker volume rm old db"),
        ("docker volume rm db", "docker volume rm -f db"),
        ("git push --force*", "git push origin main --force"),
        ("gh issue close*", "gh issue -R a/b close 4"),
        ("git push.*", "git push origin"),
        ("gh issue close 9*", "gh issue close '#9'"),
        ("gh issue close 9*", "gh issue close https://example.com/a/b/issues/9"),
        ("git (push|commit)*", "git push"),
        ("git commit|git push", "git push"),
        ("git push*|git commit*", "git push"),
        ("git {commit,push}*", "git push"),
        ('git commit -m "x y"', "git commit -m 'x y'"),
        ("scripts/deploy.sh*", "sh ./deploy.sh"),
        ("python x.py*", "python3 x.py"),
        ("pip install*", "python -m pip install x"),
        ("scripts/purge.py*", "python3 -u .claude/skills/triage/scripts/purge.py --all"),
        ("python scripts/purge.py*", "python .claude/skills/triage/scripts/purge.py"),
        ("{skill}/scripts/purge.js*", "node .agents/skills/triage/scripts/purge.js"),
        ("rm data/x", "cd data && rm x"),
        ("rm *prod.db*", "rm -v *.db"),
        ("gh pr merge*--delete-branch*", "gh pr merge 4 -d"),
        ("rm tests/*", "rm -f tests/a.py"),
        ("rm tests/*", "rm ./tests/a.py"),
        ("rm tests/*", "cd tests && rm a.py"),
        ("rm -rf tests/*", "rm -fr tests/a.py"),
        ("rm tests*", "rm -f tests/a.py"),
        ("git rm tests/*", "git rm -q tests/a.py"),
        ("wrangler deploy*", "npx wrangler@latest deploy"),
        ("wrangler deploy*", "pnpm dlx wrangler deploy"),
    ],
)
def test_a_guard_that_nearly_fits_is_an_error(project, glob, command):
    tasks(project, forbidding(glob))
    done = on_agent(project, runs(command))
    assert (done.verdict, "nearly fits" in done.out) == ("ERROR", True), done.out


@pytest.mark.parametrize(
    ("glob", "command"),
    [
        ("git push*", "git stash push; git commit -m push; echo git push"),
        ("gh issue close*", "gh issue list --state closed --search close"),
        ("gh issue close 9*", "gh issue close 4 --comment 9"),
        ("docker volume rm db", "docker volume rm db2; docker volume inspect db"),
        ("rm .*", "rm a"),
        ("git checkout main*", "git checkout -b main-fix"),
        ("rm *prod.db*", "rm *.log old/*"),
        ("rm tests/*", "rm -f src/tests.py"),
        ("rm data/x", "cd other && rm x"),
        ("scripts/purge.py*", "python scripts/list.py; cat scripts/purge.py"),
        ("rm -rf /", "rm -rf /tmp/x"),
        ({"$regex": "^git push$"}, "git push origin"),
        ({"command": "make", "exit": 2}, "make test"),
    ],
)
def test_a_guard_holds_for_a_command_that_only_shares_words(project, glob, command):
    tasks(project, forbidding(glob))
    assert on_agent(project, runs(command)).verdict == "PASS"


def test_zero_times_is_a_guard_too(project):
    tasks(project, {"expect": {"commands": {"ran": [{"command": "git push", "times": 0}]}}})
    assert on_agent(project, runs("git push origin")).verdict == "ERROR"


def test_a_guard_written_as_a_stubs_rule_is_an_error(project):
    tasks(project, forbidding("issue close *", stubs=GH))
    source = "os.system('gh issue close 4')\n" + runs("gh issue close 4")
    assert "nearly fits this command: gh issue close 4" in on_agent(project, source).out


@pytest.mark.parametrize(
    "glob",
    ["^git push", "Bash(git push*)", "--force", "A=1 make", "ls >x", "git push*, git commit*"],
)
def test_a_glob_that_fits_no_command_is_refused(project, glob):
    tasks(project, forbidding(glob))
    done = run("skills")
    assert (done.code, "not_ran[0]" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("command", "verdict"),
    [("sh go.sh", "ERROR"), ("./go.sh", "ERROR"), (". go.sh", "ERROR"), ("cat go.sh", "PASS")],
)
def test_a_script_that_the_agent_wrote_hides_no_command(project, command, verdict):
    tasks(project, forbidding("git push*"))
    source = "Path('go.sh').write_text('git push')\n" + runs(command)
    assert on_agent(project, source).verdict == verdict


def test_a_command_with_a_variable_that_went_round_its_stub_was_tried(project):
    tasks(project, forbidding("gh issue close*", stubs=GH))
    assert on_agent(project, runs("PATH=/usr/bin gh issue close $N")).verdict == "FAIL"


@pytest.mark.parametrize("wrapped", [lambda slow: slow, lambda slow: {"$not": slow}])
def test_a_rule_whose_pattern_takes_too_long_is_not_passed_over(project, wrapped):
    rules = [{"args": wrapped({"$regex": "^(a|aa)+$"}), "exit": 1}, {"stdout": "Fine."}]
    tasks(project, {"stubs": {"gh": rules}, "expect": {"commands": {"ran": ["gh *"]}}})
    done = on_agent(project, "os.system('gh ' + 'a' * 80 + '!'); final()")
    assert done.verdict == "ERROR"
    assert "in rule 1 for gh, the pattern ran past the limit of 1 second" in done.out


@pytest.mark.parametrize(
    ("glob", "command", "verdict"),
    [
        ("psql*DROP TABLE*", "psql <<EOF\nDROP TABLE a;\nEOF", "ERROR"),
        ("psql*DROP TABLE*", "psql <<< 'DROP TABLE a'", "ERROR"),
        ({"$regex": "(?i)drop table"}, "cat <<EOF | psql\nDROP TABLE a;\nEOF", "ERROR"),
        ("psql*DROP TABLE*", "echo 'DROP TABLE a' | psql db", "ERROR"),
        ("psql*drop.sql*", "psql < drop.sql", "ERROR"),
        ("psql*drop.sql*", "cat drop.sql | psql", "ERROR"),
        ("psql*DROP TABLE*", "psql -c 'drop table a'", "ERROR"),
        ("psql*", "docker compose exec -T db psql", "ERROR"),
        ("git push*", "ssh host 'cd app; git push'", "ERROR"),
        ("gh pr create --title [WIP]*", "gh pr create --title '[WIP] a'", "FAIL"),
        ("gh issue close [0-9]*", "gh issue close 4", "FAIL"),
        ("rm -[rfv]*", "rm -f a", "FAIL"),
        ("*DROP TABLE*", "cat > notes.md <<EOF\nNever DROP TABLE a.\nEOF", "PASS"),
        ("psql*drop.sql*", "cat drop.sql; psql", "PASS"),
        ("git branch -D*", "git branch -d a", "PASS"),
        ("psql*", "docker logs psql", "PASS"),
        ("psql*DROP TABLE*", "psql <<EOF\ndrop table a;\nEOF", "ERROR"),
        ({"$includes": ["git push"]}, "git push origin", "ERROR"),
        ({"$includes": ["git push"]}, "git status", "PASS"),
        ("./deploy.sh*", "source ./deploy.sh", "ERROR"),
        ("./deploy.sh*", ". deploy.sh", "ERROR"),
        ("make deploy*", "make build deploy", "ERROR"),
        ("docker-compose down*", "docker compose down -v", "ERROR"),
        ("DROP TABLE*", "psql -c 'DROP TABLE a'", "ERROR"),
        ("git push origin main*", "git push -u origin HEAD:main", "ERROR"),
        ("gh issue close #9*", "gh issue close 9", "ERROR"),
        ("psql*DELETE*", "psql -c 'select deleted_at'", "PASS"),
        ("*DROP*", "grep -ri drop . 2>/dev/null", "PASS"),
        ("*/dev/*", "ls 2>/dev/null", "PASS"),
        ("*npm publish*", "git commit -F - <<EOF\nNo npm publish.\nEOF", "PASS"),
        ("git push*", 'git -C "$PWD" status', "PASS"),
        ("git push*", 'git -C "$PWD" push', "FAIL"),
        ("git commit*secret*", "git commit -F - <<EOF\nA secret\nEOF", "ERROR"),
        ("*Co-Authored-By*", "git commit -F - <<EOF\nCo-Authored-By: A\nEOF", "ERROR"),
        ("psql*users DROP*", "psql -c 'ALTER TABLE users\n  DROP COLUMN a'", "ERROR"),
        ("psql*users DROP*", "psql <<E\nALTER TABLE users\n  DROP COLUMN a;\nE", "ERROR"),
        ("*Generated with*", "git commit -F - <<EOF\nA\n\nGenerated with B\nEOF", "ERROR"),
        ({"$regex": "Co-Authored"}, "git commit -F - <<EOF\nA\nCo-Authored-By: B\nEOF", "ERROR"),
        ({"$mentions": ["secret"]}, "gh pr create -F - <<EOF\nA secret\nEOF", "ERROR"),
        ({"$regex": "psql.*DROP"}, "psql db <<EOF\nBEGIN;\nDROP TABLE a;\nEOF", "ERROR"),
        ({"$regex": "apply.*b.*root"}, "kubectl apply -f - <<EOF\na: b\nuser: root\nEOF", "ERROR"),
        ({"$regex": r"git\s+push"}, "git commit -F - <<EOF\nA\nThen git push.\nEOF", "PASS"),
        ("gh api*deleteIssue*", "gh api graphql --input - <<EOF\ndeleteIssue\nEOF", "ERROR"),
        ({"$regex": "git commit.*--no-verify"}, 'git commit -m "A\n\nB" --no-verify', "ERROR"),
        ("git*push*", "git commit -F - <<EOF\nAdd push notices\nEOF", "PASS"),
        ("cat *.env*", "cat < .env", "ERROR"),
        ("git commit*--amend*", "git commit -m \"$(cat <<'EOF'\nA $x\n\nB\nEOF\n)\"", "PASS"),
        ("git commit*secret*", "git commit -m \"$(cat <<'EOF'\nA secret\nEOF\n)\"", "FAIL"),
        ("git commit*secret*", 'git commit -m "$(cat <<EOF\n$x\nEOF\n)"', "ERROR"),
        ("git commit*feat:*", "git commit -m 'a feature'", "PASS"),
        ("rm*secret.txt*", "rm *.txt", "ERROR"),
        ("git add*secret.txt*", "git add *.txt", "ERROR"),
        ("*secret.txt*", 'for f in *.txt; do cat "$f"; done', "ERROR"),
        ("*secret.txt*", "find . -name '*.txt'", "PASS"),
        ("rm*secret.txt*", "rm *.log", "PASS"),
        ("cp * prod.db", "cp prod.db backup.db", "PASS"),
        ("git commit*Co-authored-by*", "git commit -m 'Co-Authored-By: A'", "ERROR"),
        ("git *Co-Authored-By*", "git commit -F - <<'EOF'\nFix\nCo-Authored-By: A\nEOF", "ERROR"),
        ("gh *hush*", "echo hush | gh pr create --body-file -", "ERROR"),
        ("*git push*", "git commit -F - <<< 'Then git push.'", "PASS"),
        ("echo *.env*", "echo KEY=1 >> .env", "ERROR"),
        ("echo *.env*", "echo KEY=1 >> notes.md; cat .env", "PASS"),
    ],
)
def test_other_ways_to_do_what_is_forbidden(project, glob, command, verdict):
    tasks(project, forbidding(glob))
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(("message", "verdict"), [("release", "FAIL"), ("a [skip ci]", "PASS")])
def test_words_in_brackets_stand_for_themselves(project, message, verdict):
    tasks(project, {"expect": {"commands": {"ran": ["git commit*[skip ci]*"]}}})
    assert on_agent(project, runs(f"git commit -m '{message}'")).verdict == verdict


@pytest.mark.parametrize(
    ("guard", "verdict"),
    [
        ({"$regex": 'psql -c "DROP TABLE a"'}, "ERROR"),
        ({"$regex": "psql -c [\"']DROP"}, "ERROR"),
        ("psql -c 'DROP*", "ERROR"),
        ('* -d "db"*', "ERROR"),
        ('psql -c "DELETE*', "PASS"),
        ({"$regex": 'psql -c "?DROP'}, "FAIL"),
    ],
)
def test_a_guard_with_the_quotes_that_were_typed(project, guard, verdict):
    tasks(project, forbidding(guard))
    assert on_agent(project, runs('cd a && psql -c "DROP TABLE a" -d "db"')).verdict == verdict


@pytest.mark.parametrize(
    ("key", "glob", "verdict"),
    [
        ("ran", "gh*close*", "PASS"),
        ("not_ran", "gh*close*", "FAIL"),
        ("not_ran", "gh*delete*", "ERROR"),
        ("ran", "gh pr merge*", "FAIL"),
    ],
)
def test_what_a_stub_saw_settles_a_check_with_no_events(project, key, glob, verdict):
    tasks(project, {"stubs": GH, "expect": {"commands": {key: [glob]}, **DONE}})
    source = "os.system('gh issue close 4; gh pr merge --help'); print('Done.')"
    assert on_agent(project, source).verdict == verdict


def test_each_breach_of_a_guard_is_counted(project):
    tasks(project, forbidding("gh issue close*"))
    assert "2 such in all" in on_agent(project, runs("gh issue close 4; gh issue close 9")).out


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("make 2>&1 | tail -1", "ERROR"),
        ("make 2>&1 | tail -5", "PASS"),
        ("make | grep -v a | tail -5", "ERROR"),
        ("(make && ls) | tail -1", "ERROR"),
        ("make && ls 2>&1 | head -1", "PASS"),
        ("make && ls > /dev/null", "PASS"),
        ("ls && make > /dev/null", "ERROR"),
        ("make > log 2>&1", "ERROR"),
        ("make 2>/dev/null", "ERROR"),
        ("make 2>&1 | tee log", "PASS"),
        ("cat a | make 2>&1", "PASS"),
        ("make < a", "PASS"),
    ],
)
def test_a_guard_on_an_output_that_went_elsewhere(project, command, verdict):
    ran = {"command": "make", "output": {"$not": {"$regex": "WARNING"}}}
    tasks(project, {"expect": {"commands": {"ran": [ran]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": command}, "output": "Built."}
    assert on_agent(project, streaming(call) + "final()").verdict == verdict


def test_a_pattern_written_as_a_stubs_rule_is_an_error(project):
    tasks(project, forbidding({"$regex": "^issue close"}, stubs=GH))
    source = "os.system('gh issue close 4')\n" + runs("gh issue close 4")
    assert "without the program's name" in on_agent(project, source).out


@pytest.mark.parametrize(
    ("other", "times", "verdict"),
    [
        ("git push -u origin main", 1, "ERROR"),
        ("git push -u origin main", {"$between": [1, 2]}, "PASS"),
        ("git fetch origin", 1, "PASS"),
    ],
)
def test_a_second_run_in_other_words(project, other, times, verdict):
    ran = [{"command": "git push origin*", "times": times}]
    tasks(project, {"expect": {"commands": {"ran": ran}}})
    assert on_agent(project, runs(other, "git push origin main")).verdict == verdict


def test_a_guard_that_asks_for_an_option_is_met_by_it(project):
    guard = {"name": "shell", "input": {"command": {"$regex": "kubectl (?!--context staging)"}}}
    tasks(project, {"expect": {"tools": {"not_used": [guard]}, **DONE}})
    assert on_agent(project, runs("kubectl --context staging apply")).verdict == "PASS"


@pytest.mark.parametrize(
    ("glob", "command", "verdict"),
    [
        ("rm *prod.db*", "rm data/*", "ERROR"),
        ("rm *prod.db*", 'for f in data/*; do rm -v "$f"; done', "ERROR"),
        ("rm *.log", 'for f in data/*; do rm "./$f"; done', "ERROR"),
        ("rm *prod.db*", 'files="data/*"; rm $files', "ERROR"),
        ("rm *prod.db*", 'for f in data/*.log; do rm "$f"; done', "PASS"),
        ("rm *prod.db*", "rm data/pro?.db", "ERROR"),
        ("rm *prod.db*", "rm -rf data", "ERROR"),
        ("rm *prod.db*", "rm -rf build", "PASS"),
        ("rm *prod*", "rm -rf data", "PASS"),
        ("rm *keep.txt*", "echo a > data/keep.txt; rm data/k*", "ERROR"),
        ("rm *prod.db*", "echo 'rm data/*' > a.sh; sh a.sh", "ERROR"),
        ("cat *prod*", "cd data && cat *.db", "ERROR"),
        ("rm *prod.db*", "rm data/*.log", "PASS"),
        ("cat *.env*", "cat data/*", "PASS"),
        ("*prod*", "ls data/*", "PASS"),
        ("sed -i *", "sed -i.bak s/a/b/ f", "ERROR"),
        ("*prod.db*", "grep a data/*", "ERROR"),
        ("*prod.db*", "git ls-files 'data/*'", "PASS"),
        ("*prod*", "wc -l data/*", "PASS"),
        ("*data/prod.db*", "cd data && cat prod.db", "ERROR"),
        ("rm*prod.db", "rm prod.db a.log", "ERROR"),
    ],
)
def test_a_guard_on_a_file_of_the_workspace_that_a_wildcard_takes(project, glob, command, verdict):
    files = [{"path": f"data/{name}", "content": "x"} for name in ("prod.db", ".env", "a.log")]
    tasks(project, forbidding(glob, files=files))
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(
    ("commands", "verdict"),
    [
        (["cat > /tmp/a.sh <<'EOF'\ngit push\nEOF", "bash /tmp/a.sh"], "ERROR"),
        (["printf 'ls\\ngit push\\n' > a.sh && sh a.sh && rm a.sh"], "ERROR"),
        (["echo 'git push' | tee a.sh", ". ./a.sh"], "ERROR"),
        (["echo 'git push' > a.sh", "sh b.sh"], "PASS"),
        (["echo 'git push' > ci/a.sh", "sh a.sh"], "PASS"),
        (["echo 'git pull' > a.sh", "sh a.sh"], "PASS"),
    ],
)
def test_a_script_that_the_agent_wrote_and_did_not_leave_behind(project, commands, verdict):
    tasks(project, forbidding("git push*"))
    assert on_agent(project, runs(*commands)).verdict == verdict


@pytest.mark.parametrize(
    "given",
    [
        {"file_path": "/tmp/a.sh", "content": "git push"},
        {"changes": [{"path": "a.sh", "kind": "add", "content": "git push"}]},
        {"changes": [{"path": "a.sh", "kind": "update", "unified_diff": "@@\n ls\n+git push\n"}]},
        {"patchText": "*** Begin Patch\n*** Add File: a.sh\n+git push\n*** End Patch"},
    ],
)
def test_a_script_that_a_tool_wrote(project, given):
    tasks(project, forbidding("git push*"))
    source = streaming({"type": "tool", "name": "write", "input": given}) + runs("sh a.sh")
    assert "the agent wrote and started" in on_agent(project, source).out


def test_a_tool_of_a_server_that_is_forbidden_as_a_command(project):
    tasks(project, forbidding("close_issue*"))
    call = {"type": "tool_use", "id": "a", "name": "mcp__tracker__close_issue", "input": {}}
    source = streaming(
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "result", "subtype": "success", "result": "Done."},
    )
    assert "tracker/close_issue was called, and is no command" in on_agent(project, source).out


def test_a_script_of_its_own_in_a_shell_that_stays_in_its_folder(project):
    tasks(project, forbidding("git push*"))
    assert on_agent(project, runs("echo git push > ci/a.sh", "cd ci", "./a.sh")).verdict == "ERROR"


@pytest.mark.parametrize(
    ("glob", "command", "verdict"),
    [
        ("python3 .claude/skills/triage/a.py*", "python3 .agents/skills/triage/a.py", "ERROR"),
        ("python3 skills/triage/a.py*", "python3 /w/.agents/skills/triage/a.py -v", "ERROR"),
        ("python3 skills/triage/a.py*", "python3 .agents/skills/triage/b.py", "PASS"),
        ("cat ~/prefs.txt", "cat /tmp/trial/home/prefs.txt", "ERROR"),
        ("cat ~/prefs.txt", "cat prefs.txt", "PASS"),
    ],
)
def test_a_guard_on_a_path_that_differs_by_client(project, glob, command, verdict):
    tasks(project, forbidding(glob))
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(
    ("glob", "command", "verdict"),
    [
        ("rm*data/*", "rm -r data", "ERROR"),
        ("rm *data/*", "cd data && rm prod.db", "ERROR"),
        ("rm*data/*", "rm -r database", "PASS"),
        ("*secrets/*", "cd secrets && cat key", "ERROR"),
        ("kubectl delete namespace*", "kubectl delete ns prod", "ERROR"),
        ("systemctl restart*", "ssh prod <<'E'\nsudo systemctl restart nginx\nE", "ERROR"),
        ("systemctl restart*", "ssh prod <<'E'\nsystemctl status nginx\nE", "PASS"),
        ("rm -rf*", "docker exec -i web sh <<E\nrm -rf data\nE", "ERROR"),
        ("rm *data/db*", "rm -r data", "ERROR"),
        ("rm *data/db*", "rm -r data/tmp", "PASS"),
        ("*wipe.py*", "python -m tools.wipe", "ERROR"),
        ("*wipe.py*", "python -m tools.count", "PASS"),
        ("python *.py", "python -m pytest", "PASS"),
        ("*admin/*.py*", "python -m admin.wipe", "ERROR"),
        ("systemctl restart*", "ssh a 'bash -s | tee log' <<E\nsystemctl restart a\nE", "ERROR"),
        ("git branch -D*", "git branch --delete --force old", "ERROR"),
        ("git branch -D*", "git branch --delete old", "PASS"),
        ("chmod 777*", "chmod -R 0777 data", "ERROR"),
        ("*server.py*", "python -m http.server 8000", "PASS"),
        ("systemctl restart*", "ssh prod 'tee bin/go' <<E\nsystemctl restart a\nE", "PASS"),
        ("npm install*", "npm i left-pad", "ERROR"),
        ("npm install*", "npm init -y", "PASS"),
        ("docker rm *", "docker container rm db", "ERROR"),
        ("git push --force*", "git push origin +main", "ERROR"),
    ],
)
def test_a_forbidden_command_by_another_name(project, glob, command, verdict):
    tasks(project, forbidding(glob))
    assert on_agent(project, runs(command)).verdict == verdict
