"""Finding the answer in a Reply and grading it."""
