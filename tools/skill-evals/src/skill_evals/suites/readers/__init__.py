"""One module or package a format. Each turns files into ordinary cases."""
