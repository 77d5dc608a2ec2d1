"""Passes the prompt on stdin to the client, and prints the reply."""

import sys

import scripted_client

prompt = sys.stdin.read()[:10000]
print(scripted_client.complete("scripted-2", prompt))
