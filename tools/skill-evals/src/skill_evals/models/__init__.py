"""Everything that can turn a prompt into a Reply."""
