"""Stores the replies of models, and replays them."""
