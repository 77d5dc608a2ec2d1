"""How Claude Code is started."""

import os

from skill_evals.core.work import Task
from skill_evals.models.secrets import key_variable, read_key
from skill_evals.skill.listing import frontmatter_of
from skill_evals.solvers.clients.base import (
    Client,
    Launch,
    Turn,
)

_ENV = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",  # Telemetry, error reports and updates.
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_FORWARD_SUBAGENT_TEXT": "1",  # Or it prints no calls of a subagent's subagent.
    "CLAUDE_CODE_MAX_RETRIES": "5",  # By default a dead server takes three minutes.
}


class ClaudeCode(Client):
    """The preset `claude-code[:MODEL]`."""

    program = "claude"
    package = "@anthropic-ai/claude-code"
    tested_version = "2.1.358"
    skills_dir = ".claude/skills"

    @property
    def base_url(self) -> str | None:
        return self.config.base_url or os.environ.get("ANTHROPIC_BASE_URL")

    def lists(self, task: Task) -> bool:
        """Its list is of those that a user can start by name, wherever the work is."""
        keys = frontmatter_of(task.installed[task.skill])
        is_hidden = str(keys.get("user-invocable")).lower() == "false" or keys.get("paths")
        return super().lists(task) and not is_hidden

    def launch(self, turn: Turn) -> Launch:
        arguments = ["-p", "--output-format=stream-json", "--verbose", "--strict-mcp-config"]
        # Edits alone are not enough: a skill's own script would be denied.
        allowed = [
            "Bash",
            "Monitor",
            "Skill",
            *(f"mcp__{name}" for name in turn.workspace.mcp_servers),
        ]
        arguments += ["--permission-mode=acceptEdits", f"--allowedTools={','.join(allowed)}"]
        if self.config.target:
            arguments.append(f"--model={self.config.target}")
        if most := turn.workspace.task.scenario.max_turns:
            arguments.append(f"--max-turns={most}")
        if turn.number > 1:
            arguments.append("--continue")
        env = {**_ENV, "CLAUDE_CODE_TMPDIR": str(turn.workspace.root / "tmp")}
        # Its shell goes back to the client's own PATH, and reads this file after that.
        env["CLAUDE_ENV_FILE"] = str(turn.workspace.shell_start)
        if config := turn.workspace.env.get("SKILL_EVAL_MCP_CONFIG"):
            arguments.append(f"--mcp-config={config}")
            env["ENABLE_TOOL_SEARCH"] = "false"  # As on the other clients, their tools are in view.
        if key := read_key(self.config):
            env[
                "ANTHROPIC_API_KEY" if self.config.api_key_env else str(key_variable(self.config))
            ] = key
        if self.base_url:
            env["ANTHROPIC_BASE_URL"] = self.base_url
        stdin = "/{} {}".format(*turn.invoked).strip() if turn.invoked else turn.text
        return Launch([*arguments, *self.config.args], stdin, env)
