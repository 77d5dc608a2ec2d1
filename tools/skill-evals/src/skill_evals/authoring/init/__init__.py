"""Sets a repository up: the command `init`."""
