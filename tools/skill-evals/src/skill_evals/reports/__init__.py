"""Renderings of a run. Each is a pure function of what the run log holds."""
