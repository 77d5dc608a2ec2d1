"""The one way to run cases: `RunOptions`, then `prepare()`, then `await evaluate()`."""
