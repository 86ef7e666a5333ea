"""`furball play`, and the commands that list a server's matches and standings."""
