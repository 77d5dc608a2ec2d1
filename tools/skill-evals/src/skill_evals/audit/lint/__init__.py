"""Finds faults in skills and suites without running anything."""
