"""Runs the checks that skills declare on a document."""
