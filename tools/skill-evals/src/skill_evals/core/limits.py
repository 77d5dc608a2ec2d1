"""Bounds on what a suite or a model can make the harness do."""

MAX_BYTES = 10_000_000
MAX_BYTES_LABEL = "10 MB"
MAX_DEPTH = 100
MAX_FILES = 5_000
MAX_JSON_VALUES = 10_000
MAX_YAML_VALUES = 1_000_000
REGEX_SECONDS = 1.0
