"""The workbench: pages and JSON routes over the files and logs of one project."""
