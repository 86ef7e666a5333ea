import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.programs import program

SUITES = sorted(Path(__file__).parent.glob("*.test.js"))


@pytest.mark.slow
@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite.name)
def test_the_javascript_client(suite):
    """Node's own report says which test failed. It needs `npm ci`, which `make test-slow` runs."""
    environment = os.environ | {"PYTHON": sys.executable}
    with subprocess.Popen([program("node"), suite], env=environment, start_new_session=True) as node:
        try:
            assert node.wait(timeout=360) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(node.pid, signal.SIGKILL)  # servers that a hung test left behind
