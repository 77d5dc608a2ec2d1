"""The routes, with one module for each part of the workbench."""
