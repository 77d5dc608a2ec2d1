"""A review of a document: the issues that it reports, and how they score against an inventory."""
