"""What a check declares reaches the model: effort, images, web search and sources."""

import base64
import json

import pytest

from support.documents import PICTURE, WORD
from support.project import run
from support.reviews import DATASET, SKILL, inventory
from support.server import Raw, failure

PATH = "skills/terms/SKILL.md"
APIS = ("openai:m", "anthropic:m")


@pytest.fixture(autouse=True)
def guide(project, server):
    project.write(PATH, SKILL)
    project.write("guide.md", "It takes 5 s.\n")
    server.answer = '{"issues": []}'


def declare(project, line):
    project.edit(PATH, "    title:", f"    {line}\n    title:")


def test_effort_reaches_each_api(project, server):
    declare(project, "reasoning_effort: high")
    assert [run("review", "guide.md", "--model", model).code for model in APIS] == [0, 0]
    assert server.calls[0].body["reasoning_effort"] == "high"
    assert server.calls[1].body["output_config"] == {"effort": "high"}


@pytest.mark.parametrize("model", APIS)
def test_images_are_sent_only_to_a_check_that_views_them(project, server, model):
    project.write("guide.docx", WORD)
    run("review", "guide.docx", "--model", model)
    declare(project, "view_images: true")
    run("review", "guide.docx", "--model", model)
    sent = [base64.b64encode(PICTURE).decode() in json.dumps(call.body) for call in server.calls]
    assert sent == [False, True]


def test_an_image_outside_the_documents_folder_is_named_and_not_sent(project, server):
    declare(project, "view_images: true")
    project.write("docs/my figure.png", PICTURE)
    project.write("private.png", PICTURE + b"private")
    project.write("docs/a.md", f"![](my%20figure.png) ![](../private.png) ![]({server.url}/a.png)")
    done = run("review", "docs/a.md", "--model=openai:m")
    assert [part["type"] for part in server.calls[0].user] == ["text", "text", "image_url"]
    assert ("image ../private.png" in done.err, "/a.png" in done.err) == (True, True)


def test_a_recording_is_not_replayed_for_another_image(project):
    declare(project, "view_images: true")
    project.write("guide.md", "![](a.png)")
    project.write("a.png", PICTURE)
    command = ("review", "guide.md", "--model=openai:m")
    assert [run(*command, flag).code for flag in ("--record=recs", "--replay=recs")] == [0, 0]
    project.write("a.png", PICTURE + b"edited")
    assert run(*command, "--replay=recs").code == 3


@pytest.mark.parametrize("need", ["reasoning_effort: low", "view_images: true", "web_search: true"])
def test_a_model_that_cannot_do_it_gives_an_error(project, need):
    declare(project, need)
    project.write("guide.docx", WORD)
    done = run("review", "guide.docx", "--cli", """echo '{"issues": []}'""", "--allow-web-search")
    assert (done.code, f"needs {need.partition(':')[0]}" in done.err) == (3, True)


def test_a_web_search_needs_consent_and_must_have_worked(project, server):
    declare(project, "web_search: true")
    command = ("review", "guide.md", "--model=anthropic:m")
    refused = run(*command)
    assert (refused.code, "--allow-web-search" in refused.err, server.calls) == (3, True, [])
    assert run(*command, "--allow-web-search").code == 0
    assert [tool["name"] for tool in server.calls[0].body["tools"]] == ["web_search"]
    failed = {"type": "web_search_tool_result", "content": {"error_code": "unavailable"}}
    content = [failed, {"type": "text", "text": server.answer}]
    server.answer = Raw(200, {"content": content, "stop_reason": "end_turn"})
    done = run(*command, "--allow-web-search")
    assert (done.code, "web search failed" in done.err) == (3, True)


def test_a_server_that_may_ignore_the_search_is_not_trusted_with_it(project, server):
    declare(project, "web_search: true")
    done = run("review", "guide.md", "--model=openai:m", "--allow-web-search")
    assert (done.code, "may ignore that option" in done.err, server.calls) == (3, True, [])


@pytest.mark.parametrize("model", APIS)
def test_a_long_document_is_sent_whole_and_its_refusal_is_no_clean_review(project, server, model):
    project.write("guide.md", "A line of text.\n" * 50_000 + "The end.")
    server.answer = failure(400, "prompt is too long: 250000 tokens > 200000 maximum")
    done = run("review", "guide.md", "--model", model)
    assert (done.code, "too long" in done.err, "0 checks" in done.out) == (3, True, True)
    assert server.calls[0].user.endswith("The end.")


def test_sources_reach_the_check_that_needs_them(project, server):
    project.write("notes.md", "1 | It takes 9 s.\n")
    command = ("review", "guide.md", "--model=openai:m")
    assert "none of these checks reads sources" in run(*command, "--source=notes.md").err
    declare(project, "needs_sources: true")
    assert "none is given" in run(*command, "--check=terms").err
    assert run(*command, "--source=notes.md").code == 0
    assert server.calls[0].user.endswith("## Source: notes.md\n\n> 1 | It takes 9 s.")


@pytest.mark.parametrize(
    ("side", "citation", "fault"),
    [
        ("before", "Okafor, N. (2019). Queues under load.", None),
        ("before", "Okafor, N. (2021). What went wrong in 2030.", None),
        ("before", "Okafor, N. Queues under load.", "has no year"),
        ("before", "Okafor, N. (2022). Queues under load.", "is not from 2021 or before"),
        ("after", "Okafor, N. (2019). Queues under load.", "is not from 2021 or after"),
        ("before", "Lindqvist (2018), Caching at the edge", "is cited already"),
        ("before", "Another title (2018). doi:10.1000/edge.7", "is cited already"),
    ],
)
def test_each_recommended_source_is_scored(project, server, side, citation, fault):
    known = "- Lindqvist, A. (2018). Caching at the edge. https://doi.org/10.1000/edge.7"
    record = {"input": f"Caches help.\n\n## References\n\n{known}\n", "publication_date": "2021-05"}
    inventory(project, record | {"expected_issues": [{"title": "T", "anchor": "Caches help"}]})
    declare(project, f"recommend_sources: {side}")
    issue = {"title": "T", "quote": "Caches help", "citations": [citation]}
    server.answer = json.dumps({"issues": [issue]})
    done = run(DATASET, "--model=openai:m")
    assert done.verdict == ("FAIL" if fault else "PASS")
    assert (fault or "citation_is_new 1.00") in done.out


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", 'Text.\n\n<p align="center">\n<img width="400" src="a.png">\n</p>\n'),
        ("a.md", "Text and <img src=a.png> more."),
        ("a.html", '<table><tr><td>A</td><td><a href="b"><img src="a.png"></a></td></tr></table>'),
    ],
)
def test_an_image_is_sent_however_it_is_written(project, server, name, text):
    declare(project, "view_images: true")
    project.write("a.png", PICTURE)
    project.write(name, text)
    run("review", name, "--model=openai:m")
    assert base64.b64encode(PICTURE).decode() in json.dumps(server.calls[0].body)


def test_a_lock_and_a_log_notice_another_image(project):
    inventory(project, {"input": "Text. ![](a.png)", "expected_issues": []})
    declare(project, "view_images: true")
    picture = DATASET.replace("dataset.yaml", "a.png")
    project.write(picture, PICTURE)
    assert run(DATASET, "--model=openai:m", "--out=a.jsonl").code == 0
    assert run(DATASET, "--model=run:a.jsonl").code == 0
    project.write(picture, PICTURE + b"edited")
    assert "other images" in run(DATASET, "--model=run:a.jsonl").out
    assert run("freeze", DATASET).code == 0
    project.write(picture, PICTURE)
    assert run("freeze", "--check", DATASET).code == 2
