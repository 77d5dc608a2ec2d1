"""Conclusions from a run: gates, comparisons, scores and rates. Nothing here renders."""
