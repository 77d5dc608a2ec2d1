"""Searches for a better skill, and tests the winner on cases that the search never saw."""
