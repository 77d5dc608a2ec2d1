"""Hashes of text and of JSON values."""

import hashlib
import json


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def digest(value: object) -> str:
    """A hash of a JSON value that ignores key order and formatting."""
    return sha256(json.dumps(value, sort_keys=True))
