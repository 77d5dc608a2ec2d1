"""The run log: its events, and reading, writing and merging logs."""
