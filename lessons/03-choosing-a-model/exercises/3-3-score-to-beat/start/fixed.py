"""A scripted model. It never reads the prompt, and what it prints is its reply."""

print("I have no opinion.")
