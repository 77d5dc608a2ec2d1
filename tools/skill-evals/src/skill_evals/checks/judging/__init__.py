"""Asks a judge, a checker or a person's labels about what code cannot decide."""
