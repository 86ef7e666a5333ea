"""TEMPORARY."""

from tests.server.sockets import ask, finished_match, process, serve_command
from tests.server.sockets import open_socket as dial

__all__ = ["ask", "dial", "finished_match", "process", "serve_command"]
