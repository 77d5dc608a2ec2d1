import shutil

import pytest


@pytest.fixture
def repo(project):
    """A repository with the skill `triage`, and no suite."""
    shutil.rmtree(project.root / "evals")
    project.git("init", "--initial-branch=main")
    return project
