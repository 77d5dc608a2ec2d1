"""The plugin that a case is for: its skills, and its other files that they need."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skill_evals.core.files import is_file, read_json
from skill_evals.core.work import File, Files
from skill_evals.skill.document import SKILL_FILE
from skill_evals.suites.packaging import SkillPackage
from skill_evals.suites.project import (
    ProjectFiles,
    folders_up_to_work_tree,
    is_inside,
    project_root,
)
from skill_evals.suites.readers.keys import Keys
from skill_evals.suites.set_aside import PLUGIN_MANIFEST
from skill_evals.suites.skill_names import skill_name

_FROM_THE_ROOT = re.compile(r"\$\{?CLAUDE_PLUGIN_ROOT\}?\"?/(\w[\w.-]*\w)")
# In a client's own folder these would be its settings, and no longer a plugin's files.
_NEVER_INSTALLED = re.compile(r"skills|settings.*|CLAUDE.*", re.IGNORECASE)


@dataclass(frozen=True)
class Plugin:
    """A folder with a manifest, or a single skill, which Claude Code also takes for a plugin."""

    folder: Path

    @classmethod
    def around(cls, path: Path) -> "Plugin | None":
        for folder in folders_up_to_work_tree(path.parent.parent):
            if any(is_file(folder / name) for name in (PLUGIN_MANIFEST, "plugin.json", SKILL_FILE)):
                return cls(folder)
        return None

    @property
    def name(self) -> str:
        return self._manifest.text("name", "") or skill_name(self.folder)

    @property
    def skills(self) -> list[Path]:
        holders = ["skills", *self._manifest.texts("skills")]
        found = [self.folder / SKILL_FILE]
        for holder in (self.folder / each for each in holders):
            found += [holder / SKILL_FILE, *sorted(holder.glob(f"*/{SKILL_FILE}"))]
        root = project_root(self.folder)
        return [path for path in dict.fromkeys(found) if is_file(path) and is_inside(path, root)]

    @property
    def evals_folder(self) -> Path:
        return self.folder / self._manifest.part("experimental").text("evals", "evals")

    @property
    def has_hooks(self) -> bool:
        return "hooks" in self._manifest or is_file(self.folder / "hooks" / "hooks.json")

    @property
    def servers(self) -> list[str]:
        """The names of the MCP servers that it declares."""
        declared = self._manifest.data("mcpServers")
        path = self.folder / (declared if isinstance(declared, str) else ".mcp.json")
        names = list(declared) if isinstance(declared, dict) else []
        if is_file(path):
            keys = self._keys_of(path)
            names += (keys.part("mcpServers") if "mcpServers" in keys else keys).values
        return names

    def other_files(self, of_skills: Files) -> dict[str, File]:
        """Its commands and agents, and what they and the skills refer to from its root.

        They are installed beside the skills folder, where the plugin has them too.
        """
        package = SkillPackage(self.folder, project_root(self.folder))
        added: set[str] = set()
        wanted = {"commands", "agents", *_named_from_the_root(of_skills)}
        while names := sorted(wanted - added):
            added.update(names)
            for name in names:
                if not _NEVER_INSTALLED.fullmatch(name):
                    package.add_path(f"../../{name}", self.folder / name)
            wanted.update(_named_from_the_root(package.files))
        return package.files

    @cached_property
    def _manifest(self) -> Keys:
        paths = (self.folder / name for name in (PLUGIN_MANIFEST, "plugin.json"))
        path = next(filter(is_file, paths), None)
        return self._keys_of(path) if path else Keys.none(self.folder)

    def _keys_of(self, path: Path) -> Keys:
        ProjectFiles(project_root(self.folder)).confine(path)
        return Keys.of(read_json(path))


def _named_from_the_root(files: Files) -> Iterator[str]:
    for file in files.values():
        yield from _FROM_THE_ROOT.findall(file.text or "")
