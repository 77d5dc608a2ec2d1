"""Agent clients, and the events that they print."""
