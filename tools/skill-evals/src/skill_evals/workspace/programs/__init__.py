"""Programs that run inside a workspace. They import nothing of ours, so that they start quickly."""
