"""Readers that turn suite files into Cases, and the selection among them."""
