"""The commands that work on local matches, pilots and files."""
