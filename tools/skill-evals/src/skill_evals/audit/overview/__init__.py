"""What a repository has to test, and to test it with: the command `list`."""
