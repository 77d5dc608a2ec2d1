"""Finds the rules of a skill that no case guards, by taking them out one at a time."""
