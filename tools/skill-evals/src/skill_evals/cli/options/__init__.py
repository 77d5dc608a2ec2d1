"""The options that commands share, in typed groups."""
