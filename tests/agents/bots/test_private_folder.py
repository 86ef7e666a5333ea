import subprocess
import sys
from pathlib import Path

from tests.agents.bots.helpers import wait_until

OWNER = """
from furball_agents.bots.private_folder import PrivateFolder
folder = PrivateFolder()
print(folder.path, flush=True)
input()
"""


def test_a_private_folder_is_deleted_even_after_kill_9():
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", OWNER], stdin=pipe, stdout=pipe, text=True) as owner:
        folder = Path(owner.stdout.readline().strip())
        assert folder.stat().st_mode & 0o777 == 0o700
        (folder / "file").touch()
        owner.kill()
    wait_until(lambda: not folder.exists(), seconds=20)
