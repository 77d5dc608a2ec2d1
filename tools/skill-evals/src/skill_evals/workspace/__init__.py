"""A trial's folder, the programs that run in it, and the sandbox."""
