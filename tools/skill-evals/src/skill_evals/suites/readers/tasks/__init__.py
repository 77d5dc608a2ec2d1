"""Reads `evals.json` and trigger sets."""
