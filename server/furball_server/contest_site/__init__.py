"""A contest's web site. It runs in a process of its own, and shares only access tokens with the game server.

`routes.py` lists every address and who may use it.
"""
