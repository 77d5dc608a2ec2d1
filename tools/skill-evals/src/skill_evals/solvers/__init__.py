"""Takes a case to a transcript: by one request, an agent client, or scripts."""
