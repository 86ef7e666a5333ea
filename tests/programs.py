"""Programs that slow tests run."""

import os
import shutil

import pytest


def program(name):
    """Its path. Without it the test is skipped, except in CI, where nothing may pass unrun."""
    if path := shutil.which(name):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
