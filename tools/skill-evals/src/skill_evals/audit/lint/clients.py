"""What the Agent Skills specification and the agent clients read in a SKILL.md.

Codex and OpenCode add no top-level key to the specification's, and fill in no placeholder.
"""

SPECIFICATION_KEYS = (
    *("name", "description", "compatibility", "license", "allowed-tools", "metadata"),
)
CLAUDE_CODE_KEYS = (
    *("when_to_use", "argument-hint", "arguments", "disable-model-invocation", "user-invocable"),
    *("disallowed-tools", "model", "effort", "context", "agent", "background", "hooks", "paths"),
    "shell",
)
SWITCH_DEFAULTS = {"disable-model-invocation": False, "user-invocable": True}
CHOICES = {"context": ("fork", "inline"), "shell": ("bash", "powershell")}

SKILL_DIR = "CLAUDE_SKILL_DIR"
PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"
PLUGIN_VARIABLES = (PLUGIN_ROOT, "CLAUDE_PLUGIN_DATA")
# Claude Code fills these in where they are written as ${NAME}.
VARIABLES = (
    *(SKILL_DIR, *PLUGIN_VARIABLES, "CLAUDE_PROJECT_DIR", "CLAUDE_SESSION_ID", "CLAUDE_EFFORT"),
)
# OpenClaw's name for the skill's folder. Authors use it for other clients too, whose models guess.
BASE_DIR = "{baseDir}"
# A skill in one of these is installed by itself, and not as part of a plugin.
SKILL_FOLDERS = (".claude", ".agents", ".codex", ".opencode")
