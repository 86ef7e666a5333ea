"""A contest's site on loopback, and a visitor that speaks plain HTTP to it."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode

from furball_cli.contest.site_settings import site_settings
from furball_server.contest_site.links import ORGANISER, entrant_holder
from furball_server.contest_site.server import SiteServer, listen
from furball_server.logs import make_logger

FORM = "application/x-www-form-urlencoded"
BOUNDARY = "a-boundary"


class Answer(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def text(self):
        return self.body.decode("utf-8-sig")

    @property
    def json(self):
        return json.loads(self.body)


class Browser:
    """It sends its cookie, and says that its forms come from the site's own pages."""

    def __init__(self, port, token=None):
        self.port, self.token = port, token

    def send(self, method, path, body=None, headers=None):
        usual = {"Origin": f"http://127.0.0.1:{self.port}"}
        if self.token:
            usual["Cookie"] = f"furball-contest-{self.port}={self.token}"
        given = {name: value for name, value in (usual | (headers or {})).items() if value is not None}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=200)) as connection:
            connection.request(method, path, body, given)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def get(self, path):
        return self.send("GET", path)

    def post(self, path, headers=None, **fields):
        return self.send("POST", path, urlencode(fields), {"Content-Type": FORM} | (headers or {}))

    def post_file(self, path, contents):
        head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        body = head.encode() + contents + f"\r\n--{BOUNDARY}--\r\n".encode()
        return self.send("POST", path, body, {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"})


class ServedSite:
    def __init__(self, server, port, log):
        self.contest, self.links, self.port, self.log = server.site.contest, server.site.links, port, log
        self.url, self.nobody = f"http://127.0.0.1:{port}", Browser(port)

    @property
    def organiser(self):
        return Browser(self.port, *self.links.tokens([ORGANISER]))

    def browser_of(self, entrant):
        return Browser(self.port, *self.links.tokens([entrant_holder(entrant)]))

    def join(self, name):
        """Invite an entrant, and return their id and browser."""
        entrant = self.contest.add_entrant(name).id
        return entrant, self.browser_of(entrant)


@contextmanager
def serving(contest):
    """Serve a contest on a thread. A failure in its log fails the test, unless the test removes it."""
    log = []
    with listen("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
        server = SiteServer(contest, site_settings(f"http://127.0.0.1:{port}"), make_logger(True, log.append))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield ServedSite(server, port, log)
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
    assert [line for line in log if "request failed" in line] == []
