"""Keeps `python -m skill_evals.runner` working; it is the same program as `skill-eval`."""

from skill_evals.cli import main

if __name__ == "__main__":
    main()
