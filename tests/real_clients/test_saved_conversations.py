import pytest

from support.saved_conversations import SCRIPT, check_the_draft, converse


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_saved_conversation_becomes_a_case(project, scripted, tmp_path_factory, client):
    scripted.script = SCRIPT
    saved = converse(client, tmp_path_factory.mktemp("user"), scripted.url)
    check_the_draft(project, scripted, saved)
