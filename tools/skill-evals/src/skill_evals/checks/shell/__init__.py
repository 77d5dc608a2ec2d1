"""Finds the commands that an agent ran, and checks them."""
