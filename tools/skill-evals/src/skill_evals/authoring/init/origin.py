"""Where the running copy of the harness came from, so that CI can install the very same."""

import json
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from skill_evals.core.errors import SkillEvalError
from skill_evals.suites.git import Repository

_DISTRIBUTION = "skill-evals-kit"
_LIKE_SCP = re.compile(r"[\w.-]+@([\w.-]+):(?!//)/?(.+)")


def pip_url() -> str | None:
    """`git+URL@COMMIT`, or None if it was not installed from git or from a clone with a remote."""
    try:
        source = json.loads(metadata.distribution(_DISTRIBUTION).read_text("direct_url.json") or "")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    url, commit = source.get("url", ""), source.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:"):
        url, head = _of_a_clone(Path(url2pathname(urlsplit(url).path)))
        commit = commit or head
    public = _for_ci(url)
    return f"git+{public}@{commit}" if public and commit else None


def _of_a_clone(folder: Path) -> tuple[str, str | None]:
    if (folder / ".git").exists():
        with suppress(SkillEvalError):
            clone = Repository(folder)
            return clone.remote_url() or "", clone.commit("HEAD")
    return "", None


def _for_ci(url: str) -> str | None:
    """By HTTPS, as CI has no SSH key, and with no name or password in it."""
    if like_scp := _LIKE_SCP.fullmatch(url):
        url = f"https://{like_scp[1]}/{like_scp[2]}"
    parts = urlsplit(url)
    if parts.scheme not in ("https", "http", "ssh", "git") or not parts.hostname:
        return None
    is_web = parts.scheme.startswith("http")
    host = parts.netloc.rpartition("@")[2] if is_web else parts.hostname
    plain = f"{parts.scheme if is_web else 'https'}://{host}{parts.path}"
    return plain if re.fullmatch(r"[\w:/.~%+-]+", plain) else None
