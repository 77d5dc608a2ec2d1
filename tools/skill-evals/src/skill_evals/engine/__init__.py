"""Plans trials, runs them concurrently, and writes and reads the run log."""
