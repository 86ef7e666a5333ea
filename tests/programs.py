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
