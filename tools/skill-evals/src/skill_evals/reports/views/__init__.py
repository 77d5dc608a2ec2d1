"""A run as the data that the pages show. The HTML report and the workbench share it."""
