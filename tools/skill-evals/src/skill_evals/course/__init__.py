"""The course's exercises: a workspace, and the checks that say when one is solved."""
