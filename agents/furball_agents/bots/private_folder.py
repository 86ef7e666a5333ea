"""A temporary folder that never outlives its process."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DELETE = 'chmod -R u+rwX "$0"; rm -rf "$0"'  # unlike `rmtree`, it copes with any tree that a build may leave
DELETE_AT_END_OF_INPUT = f"read -r _; {DELETE}"  # its input closes however this process ends


def delete_folder(path: Path) -> None:
    """Delete a folder that a build has written to, if it exists."""
    subprocess.run(["/bin/sh", "-c", DELETE, path.absolute()], capture_output=True, check=False)


class PrivateFolder:
    """A temporary folder that only this user can open. It is deleted on `close`, or if this process dies.

    Windows has no shell to do the second. No bot runs there, so the folder holds only copies of policies.
    """

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="furball-")).resolve()
        if sys.platform != "win32":
            self._deleter = subprocess.Popen(
                ["/bin/sh", "-c", DELETE_AT_END_OF_INPUT, self.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # so that Ctrl-C does not end it first
            )

    def close(self) -> None:
        if sys.platform == "win32":
            shutil.rmtree(self.path, ignore_errors=True)
        else:
            self._deleter.communicate()
