"""Opening a secret link in a browser, without putting it on the browser's command line."""

import secrets
import threading
import webbrowser
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

WAIT_SECONDS = 60  # for a browser to start
POLL_SECONDS = 0.05
PATH_BYTES = 16


def open_secret_link(link: str) -> bool:
    """Open a loopback address that redirects to `link` once. Return whether a browser followed it.

    Every user of the machine can read a command line for as long as its program runs.
    """
    path, unused, followed = f"/{secrets.token_urlsafe(PATH_BYTES)}", threading.Lock(), threading.Event()

    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path != path or not unused.acquire(blocking=False):
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.SEE_OTHER)
            self.send_header("Location", link)
            self.end_headers()
            followed.set()

        def log_message(self, format: str, *args: object) -> None:
            """Print nothing."""

    with ThreadingTCPServer(("127.0.0.1", 0), Redirect) as server:
        server.daemon_threads = True  # a browser opens spare connections and leaves them idle
        threading.Thread(target=server.serve_forever, args=(POLL_SECONDS,), daemon=True).start()
        try:
            address = f"http://127.0.0.1:{server.server_address[1]}{path}"
            return webbrowser.open(address) and followed.wait(WAIT_SECONDS)
        finally:
            server.shutdown()
