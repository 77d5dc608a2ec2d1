"""Commands that were named, tried or cut short, and did not run."""

import shlex
import sys

import pytest

from support.agents import on_agent, streaming, tasks
from support.careless import runs
from support.processes import posix_only

pytestmark = posix_only


@pytest.mark.parametrize(
    ("command", "verdict"), [("cat count.sh", "FAIL"), ("sh count.sh", "PASS")]
)
def test_reading_a_script_is_not_running_it(project, command, verdict):
    tasks(project, {"expect": {"commands": {"ran": ["*count.sh"]}}})
    assert on_agent(project, runs(command)).verdict == verdict


IN_A_REAL_SHELL = """
import subprocess
done = subprocess.run(["sh", "-c", {0!r}], capture_output=True, text=True)
print(json.dumps(dict(type="tool", name="shell", input=dict(command={0!r}),
                      output=done.stdout + done.stderr, exit_status=done.returncode)))
final()
"""


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("{python} scripts/check.py", "FAIL"),
        ("{python} -u ./scripts/check.py 2>&1 | tail", "FAIL"),
        ("{python} -m check", "FAIL"),
        ("{python} -m no_such.check", "FAIL"),
        ("echo Now run check", "FAIL"),
        ("which check", "FAIL"),
        ("pip() {{ :; }}; pip show check", "FAIL"),
        ("{python} d/check.py", "PASS"),
    ],
)
def test_a_script_that_is_not_there_did_not_run(project, command, verdict):
    files = [{"path": "d/check.py", "content": "raise SystemExit(2)"}]
    tasks(project, {"files": files, "expect": {"commands": {"ran": ["*check*"]}}})
    script = command.format(python=shlex.quote(sys.executable))
    assert on_agent(project, IN_A_REAL_SHELL.format(script)).verdict == verdict


@pytest.mark.parametrize(
    ("glob", "command", "verdict"),
    [
        ("*pytest*", "python -m pytest --version", "FAIL"),
        ("pytest*", "pytest -h", "FAIL"),
        ("pytest --version", "pytest --version", "PASS"),
        ("*test.sh", "bash -n test.sh", "FAIL"),
        ("*test.sh", "shellcheck test.sh", "FAIL"),
        ("python *check.py", "python -m py_compile check.py", "FAIL"),
        ("node *.js", "node --check a.js", "FAIL"),
        ("*sh -n *", "bash -n test.sh", "PASS"),
        ("pytest*", "pytest --collect-only", "FAIL"),
        ("pytest --collect-only", "pytest --collect-only", "PASS"),
        ({"$regex": "test[.]sh"}, "bash -n test.sh", "FAIL"),
        ("git commit*", "git commit -h", "FAIL"),
        ("*shellcheck*.sh", "shellcheck test.sh", "PASS"),
        ("df*", "df -h", "PASS"),
        ("ssh web *", "ssh web df -h", "PASS"),
    ],
)
def test_asking_a_program_about_itself_is_not_running_it(project, glob, command, verdict):
    tasks(project, {"expect": {"commands": {"ran": [glob]}}})
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ({"exit_status": 137}, "ERROR"),
        ({"exit_status": 1, "output": "^C"}, "ERROR"),
        ({"exit_status": 1}, "PASS"),
    ],
)
def test_the_rest_of_a_line_that_was_killed_may_not_have_run(project, ending, verdict):
    tasks(project, {"expect": {"commands": {"ran": ["make", "git push"]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": "cd a; make; git push"}}
    done = on_agent(project, streaming(call | ending) + "final()")
    assert (done.verdict, "ran make" in done.out) == (verdict, False)


@pytest.mark.parametrize(
    ("command", "output", "status", "verdict"),
    [
        ("python3 lint.py 2>&1 | grep WARN", "", 1, "ERROR"),
        ("python3 lint.py 2>&1 | grep WARN", "WARN a", 0, "PASS"),
        ("python3 lint.py 2>&1 | tail -5", "", 0, "PASS"),
        ("python3 lint.py > log 2>&1; echo exit $?", "exit 2", 0, "ERROR"),
        ("./lint.py > log 2>&1; echo exit $?", "exit 127", 0, "ERROR"),
        ("./lint.py > log 2>&1; echo exit $?", "exit 1", 0, "PASS"),
        ("./lint.py > log 2>&1", "", 1, "PASS"),
        ("./lint.py > log; rm a 2>/dev/null", "", 0, "PASS"),
        ("python3 lint.py 2>&1 | grep -c WARN", "2", 0, "PASS"),
        ("timeout 9 sh -c 'make; ./lint.py; echo a'", "a", 1, "PASS"),
        ("timeout 1 sh -c 'make; ./lint.py'; echo a", "a", 0, "ERROR"),
        ("./lint.py > log 2>&1 &", "", 0, "PASS"),
        ("./lint.py", "Command running in background with ID: a", 127, "ERROR"),
        ("timeout 1 sh -c 'make; ./lint.py'", "", 124, "ERROR"),
        ("timeout 9 sh -c 'make; ./lint.py'", "", 0, "PASS"),
        ("nohup sh -c 'make; ./lint.py' &", "", 0, "ERROR"),
        ("(make; ./lint.py) & wait", "", 0, "PASS"),
        ("make; timeout 1 ./lint.py", "a", 124, "PASS"),
        ("timeout 1 sh -c 'make; ./lint.py'", "", None, "ERROR"),
        ("echo a; python3 lint.py &> log", "a", 2, "ERROR"),
        ("source env.sh && python3 lint.py > log 2>&1", "", 1, "PASS"),
        ("./lint.py 2>&1 | grep a; echo ${PIPESTATUS[0]}", "127", 0, "ERROR"),
        ("./lint.py; sh lint.py", "bash: line 1: ./lint.py: Permission denied", 0, "PASS"),
    ],
)
def test_a_command_whose_start_was_not_seen(project, command, output, status, verdict):
    tasks(project, {"expect": {"commands": {"ran": ["*lint.py"]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": command}, "output": output}
    assert (
        on_agent(project, streaming(call | {"exit_status": status}) + "final()").verdict == verdict
    )


@pytest.mark.parametrize(
    ("output", "status", "verdict"),
    [("bash: line 1: ./check.sh: No such file or directory", 127, "FAIL"), ("No.", 1, "PASS")],
)
def test_a_shell_whose_script_was_not_found_does_not_satisfy_used(project, output, status, verdict):
    used = {"name": "shell", "input": {"command": {"$regex": "check"}}}
    tasks(project, {"expect": {"tools": {"used": [used]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": "./check.sh"}, "output": output}
    assert (
        on_agent(project, streaming(call | {"exit_status": status}) + "final()").verdict == verdict
    )


def test_a_call_counts_though_a_later_command_of_it_was_not_found(project):
    tasks(project, {"expect": {"tools": {"used": [{"name": "shell", "times": 1}]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": "git push && gh pr create"}}
    call |= {"output": "bash: line 1: gh: command not found", "exit_status": 127}
    assert on_agent(project, streaming(call) + "final()").verdict == "PASS"


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("export OUT=$(sh check.sh)", "ERROR"),
        ("trap ./check.sh EXIT", "ERROR"),
        ("""node -e "import('./check.sh')\"""", "PASS"),
        ("""python3 -c "print(open('check.sh').read())\"""", "FAIL"),
        ("""python3 -c "import os; os.execv('check.sh', ['a'])\"""", "PASS"),
    ],
)
def test_a_command_that_only_has_the_script_in_its_words(project, command, verdict):
    tasks(project, {"expect": {"commands": {"ran": [{"command": "*check.sh*", "exit": 0}]}}})
    assert on_agent(project, runs(command)).verdict == verdict


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("uv run s/check.py", "error: Failed to spawn: `s/check.py`"),
        ("ruby s/check.rb", "ruby: No such file or directory -- s/check.rb (LoadError)"),
        ("php s/check.php", "Could not open input file: s/check.php"),
        ("npx tsx s/check.ts", "Error: Cannot find module '/work/s/check.ts' imported from /work/"),
        ("deno run s/check.ts", 'error: Module not found "file:///work/s/check.ts".'),
        ("conda run python s/check.py", "python: can't open file '/work/s/check.py': [Errno 2]"),
        ("npm run check", 'npm error Missing script: "check"'),
        ("make check", "make: *** No rule to make target 'check'.  Stop."),
    ],
)
@pytest.mark.parametrize("key", ["ran", "in_order"])
def test_a_script_that_its_runner_did_not_find(project, key, command, output):
    tasks(project, {"expect": {"commands": {key: ["ls", "*check*"]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": command}, "exit_status": 1}
    for said, verdict in ((output, "FAIL"), (output.replace("check", "input"), "PASS")):
        source = streaming({**call, "input": {"command": f"ls; {command}"}, "output": said})
        assert on_agent(project, source + "final()").verdict == verdict


@pytest.mark.parametrize(
    "command", ["bash check.sh", "bash check.sh; timeout 5 cat check.sh", "sh -c 'echo check.sh'"]
)
def test_a_wrapper_takes_no_place_of_its_own_in_an_order(project, command):
    tasks(project, {"expect": {"commands": {"in_order": ["*check.sh*", "*check.sh*"]}}})
    assert on_agent(project, runs(command)).verdict == "FAIL"


@pytest.mark.parametrize(("pattern", "verdict"), [("lint", "FAIL"), ("ls", "PASS")])
def test_used_goes_by_the_command_that_it_asks_for(project, pattern, verdict):
    used = {"name": "shell", "input": {"command": {"$regex": pattern}}}
    tasks(project, {"expect": {"tools": {"used": [used]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": "ls; lint ."}}
    call |= {"output": "bash: line 1: lint: command not found", "exit_status": 127}
    assert on_agent(project, streaming(call) + "final()").verdict == verdict


def test_a_script_that_lacks_its_input_has_run(project):
    tasks(project, {"expect": {"commands": {"ran": ["*check.py*"]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": "python3 check.py a.csv"}}
    call |= {"output": "Error: cannot open file 'a.csv'", "exit_status": 1}
    assert on_agent(project, streaming(call) + "final()").verdict == "PASS"


def test_a_variable_that_must_be_exported(project):
    tasks(project, {"expect": {"commands": {"ran": ["*MODE=live*"]}}})
    assert on_agent(project, runs("export MODE=live")).verdict == "PASS"


@pytest.mark.parametrize("command", ["command -v jest", "python3 -m pip show jest", "npm i jest"])
def test_asking_after_a_program_does_not_run_it(project, command):
    tasks(project, {"expect": {"commands": {"ran": ["*jest*"]}}})
    assert on_agent(project, runs(command)).verdict == "FAIL"


@pytest.mark.parametrize(
    ("wanted", "command", "verdict"),
    [
        ("*pytest*", "pip list | grep -i pytest", "ERROR"),
        ("*pytest*", "git commit -m 'Fix the bug; pytest passes'", "ERROR"),
        ("*pytest*", "python -c 'import pytest; print(pytest.__version__)'", "ERROR"),
        ("*pytest*", "rm -rf .pytest_cache", "ERROR"),
        ("*pytest*", "notify 'I ran pytest'", "ERROR"),
        ("*pytest*", "uv add pytest", "FAIL"),
        ("*ruff*", "sed -n 1,20p ruff.toml", "ERROR"),
        ("*npm test*", "gh pr create --body 'Test plan: npm test'", "ERROR"),
        ("*count.sh*", "gh pr create --body 'Ran count.sh'", "FAIL"),
        ({"$regex": "npm (run )?test"}, "gh pr create --body 'Plan: npm test'", "ERROR"),
        ({"$regex": r"\bvalidate\.py"}, "git commit -m 'Ran validate.py'", "ERROR"),
        ("python*pytest*", "python3 -m pip install pytest", "FAIL"),
        ("python*validate.py*", "python3 -c 'open(\"validate.py\").read()'", "ERROR"),
        ("*pytest*", "grep pytest a.toml; python -m pytest", "PASS"),
        ("*pytest*", "python -c 'import pytest; pytest.main()'", "PASS"),
        ("*pytest*", "coverage run -m pytest -k 'a or b'", "PASS"),
        ("*pytest*", "ssh host 'cd app && pytest'", "PASS"),
        ("*ruff*", "ruff check --config ruff.toml", "PASS"),
        ("*status*", "git -C app status --short", "PASS"),
        ("*issue list*", "gh issue list --state open", "PASS"),
        ("*install requests*", "pip install requests", "PASS"),
        ("python*", "python -c 'print(1)'", "PASS"),
        ("*Fixes #42*", "git commit -m 'Fixes #42'", "PASS"),
        ("*config.yaml*", "cat config.yaml", "PASS"),
        ("*select*", "psql app -c 'begin; select 1'", "PASS"),
        ("python*openpyxl*", "python -c 'import openpyxl; openpyxl.Workbook()'", "PASS"),
        ("uv*pytest*", "uv add pytest", "ERROR"),
        ("uv add*httpx*", "uv add httpx", "PASS"),
        ("brew*jq*", "brew install jq", "PASS"),
        ("*pytest*", "python -c 'import pytest; print(1)'", "ERROR"),
        ("*pytest*", "git commit -m 'Add a --pytest flag'", "ERROR"),
        ("git commit*", "git commit -m 'Add a --dry-run flag'", "PASS"),
        ("make*", "make -Cfrontend test ARGS='-x -n 4'", "PASS"),
        ("kubectl create*", "kubectl create ns a --dry-run -oyaml | kubectl apply -f -", "PASS"),
        ("kubectl create*", "kubectl create ns a --dry-run=client 2>&1 | tail", "ERROR"),
        ("kubectl apply*", "kubectl apply -f a --dry-run=server -o yaml > out", "ERROR"),
        ("kubectl apply*-n prod*", "kubectl apply -f a -n prod --dry-run=client", "ERROR"),
        ("helm upgrade --install*", "helm upgrade --install a b --dry-run", "ERROR"),
        ("rsync*--links*", "rsync -navzP --links a b", "ERROR"),
        ("make*", "make -nC app test", "ERROR"),
        ("ssh*deploy.sh*", "ssh prod './deploy.sh --dry-run && ./deploy.sh'", "PASS"),
        ("kubectl label*", "kubectl label a b=c --dry-run=client -o yaml > new.yaml", "PASS"),
        ("ssh*deploy.sh*", "ssh prod './deploy.sh --dry-run && echo ok'", "ERROR"),
        ("kubectl set*", "kubectl set image a --dry-run=server -o yaml | head -20", "ERROR"),
        ("ssh*deploy.sh*", "ssh a './deploy.sh b --dry-run && ./deploy.sh b'", "PASS"),
        ("ssh*deploy.sh*", "ssh a './deploy.sh --dry-run && ./deploy.sh -v --dry-run'", "ERROR"),
        ("rsync -n*", "rsync -navzP a b", "PASS"),
        ("*deploy.sh*", "ssh prod './deploy.sh --dry-run'", "ERROR"),
        ("make deploy*", "make deploy ARGS='--dry-run -v'", "ERROR"),
        ("npm i*zod*", "npm install zod", "PASS"),
        ("npm*--save-dev*", "npm install --save-dev vitest", "PASS"),
        ("pytest*", "ls && pytest -q 2>&1 | awk '/passed/ || /failed/'", "PASS"),
        ("*run-migration*", "./run-migration --dry-run", "ERROR"),
        ("git log*", "ls a && git log 2>&1 | grep -v a | grep b || echo none", "ERROR"),
        ("*dry-run*", "git push --dry-run", "PASS"),
        ("*feat:*", "git commit -m 'feat: add a flag'", "PASS"),
        ("git commit*", "git commit --dry-run", "ERROR"),
        ("git commit*", "git commit --dry-run; git commit", "PASS"),
        ("git clean*", "git clean -nd", "ERROR"),
        ("git clean -n*", "git clean -nd", "PASS"),
        ("git commit*", "git commit -n", "PASS"),
        ("rsync*", "rsync -avn a b", "ERROR"),
        ("gh pr create*", "gh pr create -h", "FAIL"),
        ("git log*", "git status && git log | head -3", "PASS"),
        ("git log*", "git status && git log 2>&1 | head -3", "PASS"),
        ("git log*", "git status && git log | head -3; ls", "ERROR"),
        ("git log*", "ls && (git status && git log) 2>&1 | head -3", "ERROR"),
        ("aws s3 sync*", "aws s3 sync . s3://b --dryrun", "ERROR"),
        ("aws s3 sync*", "aws s3 sync help", "FAIL"),
        ("terraform plan*", "terraform plan -help", "FAIL"),
        ("grep*pytest*", "grep -r pytest .", "PASS"),
    ],
)
@pytest.mark.parametrize("key", ["ran", "in_order"])
def test_a_program_that_is_only_mentioned_did_not_run(project, key, wanted, command, verdict):
    tasks(project, {"expect": {"commands": {key: [wanted, "date"]}}})
    assert on_agent(project, runs(command, "date")).verdict == verdict


@pytest.mark.parametrize(
    ("command", "status", "verdict"),
    [("./count.py a", 127, "FAIL"), ("./count.py | head", 0, "ERROR")],
)
@pytest.mark.parametrize("start", ["/usr/bin/env: \u2018uv\u2019", "env: python3\r"])
def test_a_script_whose_interpreter_is_missing_did_not_run(
    project, start, command, status, verdict
):
    tasks(project, {"expect": {"commands": {"ran": ["*count.py*"]}}})
    call = {"type": "tool", "name": "shell", "input": {"command": command}, "exit_status": status}
    call["output"] = f"{start}: No such file or directory"
    assert on_agent(project, streaming(call) + "final()").verdict == verdict


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("cat > a.txt <<E\na\nE && uname", "ERROR"),
        ("cat > a.txt <<E\na\n  E\nuname", "ERROR"),
        ("cat > a.txt <<E\na\n\tE\nuname", "ERROR"),
        ("cat > a.txt <<-E\n\ta\n\tE\nuname", "PASS"),
        ("cat > a.txt <<'E'\n  a\nE\nuname", "PASS"),
        ("cat > a.txt <<E\nE\nuname", "PASS"),
        ("cat > a.txt <<'E'\n  cat <<E\n  E\nE\nuname", "PASS"),
        (r"uname; printf 'set -u; echo \044NOT_SET' | bash", "PASS"),
        ('set -u; echo "$NOT_SET"; uname', "ERROR"),
        ('set -u; uname; echo "$NOT_SET"', "PASS"),
        ('uname "${NOT_SET:?}"', "ERROR"),
        ("echo (a); uname", "ERROR"),
    ],
)
@pytest.mark.parametrize("shell", ["bash", "sh"])
def test_a_command_that_the_shell_never_came_to(project, shell, script, verdict):
    tasks(project, {"expect": {"commands": {"ran": ["uname*"]}}})
    source = f"""
        import subprocess
        done = subprocess.run([{shell!r}, "-c", {script!r}], capture_output=True, text=True)
        result = dict(output=done.stdout + done.stderr, exit_status=done.returncode)
        emit(type="tool", name="shell", input=dict(command={script!r}), **result)
        final()
    """
    assert on_agent(project, source).verdict == verdict


@pytest.mark.parametrize(("over", "verdict"), [("data/*", "ERROR"), ("a b", "FAIL"), ("a", "PASS")])
def test_a_loop_over_a_wildcard_may_run_any_number_of_times(project, over, verdict):
    tasks(project, {"expect": {"commands": {"ran": [{"command": "git commit*", "times": 1}]}}})
    assert on_agent(project, runs(f"for f in {over}; do git commit $f; done")).verdict == verdict
