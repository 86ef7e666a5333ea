"""Sockets and their limits: accepting them, knowing who is on them, and writing to them."""
