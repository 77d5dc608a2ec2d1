"""Runs a program under bubblewrap, where it sees the system, itself and its workspace."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skill_evals.core.caller import option
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.files import is_file
from skill_evals.core.formatting import shorten

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/lib32", "/etc", "/run/systemd/resolve")
_APART = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_PROBE = 'cat canary && for path; do if [ -r "$path" ]; then printf "\\n%s" "$path"; fi; done'
_NO_FALLBACK = "Nothing was run."
_PROBED_AT_ONCE = 500


@dataclass(frozen=True)
class Sandbox:
    """A bubblewrap sandbox that hides the cases' answers from a program.

    `answers` must not be readable inside. `projects` are the folders that hold them, and are hidden
    even if they lie under a system folder.
    """

    answers: Sequence[Path]
    projects: Sequence[Path]
    readable: Sequence[Path] = ()
    programs: Sequence[Path] = ()  # Further ones that will be started inside.

    def around(self, argv: Sequence[str], root: Path, cwd: Path, *, network: bool) -> list[str]:
        options = [*_APART, "--share-net"] if network else [*_APART]
        options += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        options += _read_only(map(Path, _SYSTEM))
        in_view = (p for p in self.projects if any(p.is_relative_to(top) for top in _SYSTEM))
        options += [word for project in in_view for word in ("--tmpfs", str(project))]
        options += _read_only(self._mounts(argv, root))
        options += ["--bind", str(root), str(root), "--chdir", str(cwd)]
        return [shutil.which("bwrap") or "bwrap", *options, "--", *argv]

    def shown_of(self, paths: Iterable[Path]) -> list[Path]:
        """What a suite's own command may see of the files and folders that it names.

        That is nothing outside the project or in .git. The project's top is shown without its
        hidden entries, such as .env.
        """
        shown: list[Path] = []
        for path in paths:
            shown += path.glob("[!.]*") if path.resolve() in self.projects else [path]
        shown += [link for path in shown for link in path.glob("*") if link.is_symlink()]
        inside = filter(self._is_inside_a_project, dict.fromkeys(shown))
        return [path for path in inside if ".git" not in path.resolve().parts]

    def _mounts(self, argv: Sequence[str], root: Path) -> Iterator[Path]:
        """A link in a folder that is shown cannot be mounted on, so its target is mounted."""
        for path in (*self._needs(argv, root), *self.readable):
            is_in_view = any(folder in path.parents for folder in self.readable)
            yield path.resolve() if is_in_view else path

    def _is_inside_a_project(self, path: Path) -> bool:
        return any(project in path.resolve().parents for project in self.projects)

    def prove(self, argv: Sequence[str]) -> None:
        """Test that the sandbox starts for this command, and that no answer is readable in it."""
        if not shutil.which("bwrap"):
            raise SkillEvalError(
                f"{option('sandbox')} needs bubblewrap, on Linux. Install it. {_NO_FALLBACK}"
            )
        paths = sorted(set(map(str, self.answers)))
        for start in range(0, max(len(paths), 1), _PROBED_AT_ONCE):
            if found := self._probe(argv, paths[start : start + _PROBED_AT_ONCE]):
                raise SkillEvalError(
                    f"{display_path(Path(found[0]))} could be read inside the sandbox. Keep it out "
                    f"of the agent's command and its `readable` folders. {_NO_FALLBACK}"
                )

    def _probe(self, argv: Sequence[str], paths: Sequence[str]) -> list[str]:
        with tempfile.TemporaryDirectory() as scratch:
            (root := Path(scratch).resolve()).joinpath("canary").write_text("alive", "utf-8")
            wrapper = self.around(argv, root, root, network=True)[: -len(argv)]
            probe = [*wrapper, "/bin/sh", "-c", _PROBE, "probe", *paths]
            done = subprocess.run(probe, capture_output=True, encoding="utf-8", errors="replace")
        first, *found = done.stdout.split("\n")
        if done.returncode or first != "alive":
            cause = shorten(done.stderr.strip(), 300)
            raise SkillEvalError(f"the sandbox cannot start: {cause}. {_NO_FALLBACK}")
        return found

    def _needs(self, argv: Sequence[str], root: Path) -> Iterator[Path]:
        """The program's installation, such as a virtual environment, and the files it is given."""
        for program in (Path(argv[0]), *self.programs):
            yield from self._installation_of(program, root)
        if interpreter := _interpreter_of(Path(argv[0])):
            yield from self._installation_of(interpreter, root)
        given = (path for path in map(Path, argv[1:]) if path.is_absolute() and is_file(path))
        # A suite's command may name any file, and gets only those of the project.
        yield from (p for p in given if self._is_inside_a_project(p))

    def _installation_of(self, program: Path, root: Path) -> Iterator[Path]:
        for path in dict.fromkeys((program, program.resolve())):
            prefix = path.parent.parent
            if "node_modules" in path.parts:  # npm puts a client's binary in another package.
                yield Path(*path.parts[: path.parts.index("node_modules") + 1])
                continue  # It holds the program, which may be a link, and cannot be mounted on.
            too_wide = any(
                own.is_relative_to(prefix) for own in (*self.projects, Path.home(), root)
            )
            yield path if too_wide or path.parent.name != "bin" else prefix


def _interpreter_of(program: Path) -> Path | None:
    """Such as the Node.js that a script asks for with `#!/usr/bin/env node`."""
    with suppress(OSError), program.open("rb") as file:
        if named := re.match(rb"#!/usr/bin/env ([\w.]+)\s", file.read(80)):
            found = shutil.which(named[1].decode())
            return Path(found) if found else None
    return None


def _read_only(paths: Iterable[Path]) -> list[str]:
    return [word for path in paths for word in ("--ro-bind-try", str(path), str(path))]
