import pytest

from support.project import run
from support.server import verdict


def test_settings_are_found_upward_and_flags_win(project, server, monkeypatch):
    project.case()
    project.write("skill-eval.toml", "\ufeffmax_tokens = 7\r\n")
    project.write("evals/pyproject.toml", "[project]\nname = 'other'")
    project.write("other.toml", "[tool.skill-eval]\nmax_tokens = 9")
    monkeypatch.chdir("evals")
    for flags in ([], ["--max-tokens", 8], ["--config", "../other.toml"]):
        run(".", "--model", "openai:m", *flags)
    assert [call.body["max_tokens"] for call in server.calls] == [7, 8, 9]


def test_settings_name_the_judge_but_never_start_a_run(project, server):
    project.write("skill-eval.toml", 'judge = "j"\n[models.j]\nspec = "openai:j"')
    server.answer = lambda call: verdict(call, True)
    assert project.grade({"reason": "a"}, {"reason": "b"}, "--no-judge").verdict == "MANUAL"
    assert (run("evals").code, server.calls) == (0, [])
    assert project.grade({"reason": "a"}, {"reason": "b"}).verdict == "PASS"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("job = 1", 'skill-eval.toml: job: unknown key. Did you mean "jobs"?'),
        ("timeout = nan", "timeout: must not be a date, nan or inf"),
        ("[tool.skill_eval]", "Name the table [tool.skill-eval]"),
        ("[models.a]\nspec = 'a'\nparams.d = 2020-01-01", "models.a.params.d: must not be a date"),
        ("[models.a]\nspec = 'a'\nparams.max_tokens = 5", "is set by the harness"),
        ("[models.a]\nspec = 'a'\napi_key_env = 'sk-1'", "api_key_env: this is not allowed"),
        ("jobs = ", "not valid TOML"),
        ("[models.a]\nspec = 'openai:a'\napi_key = 'x'", 'Did you mean "api_key_env"?'),
        ("[models.fast]\nspec = 'openai:a'", '"fasst" names no model. Did you mean "fast"?'),
        ("", "Choose from: agent:COMMAND, anthropic:ID, bedrock:ID"),
    ],
)
def test_a_fault_in_the_settings_is_named(project, settings, message):
    project.case()
    project.write("skill-eval.toml", settings)
    result = run("evals", "--model", "fasst")
    assert result.code == 2
    assert message in result.err
