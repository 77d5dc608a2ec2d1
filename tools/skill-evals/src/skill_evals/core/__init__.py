"""The nouns of the pipeline, and the plumbing that every other package shares."""
