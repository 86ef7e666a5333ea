from tests.clients.helpers import wait_for_text as shows  # noqa: F401 (TEMPORARY)
