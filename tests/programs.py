"""Programs that slow tests run."""

import os
import shutil

import pytest


def program(name):
    """Its path. Without it the test is skipped, except in CI, where nothing may pass unrun."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def read_only_mount(folder):
    """The start of a command that sees `folder` as a read-only mount."""
    return [program("bwrap"), "--dev-bind", "/", "/", "--ro-bind", folder, folder]
