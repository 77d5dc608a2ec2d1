"""Converts Word, HTML and PDF files to Markdown, in a child process with limits."""
