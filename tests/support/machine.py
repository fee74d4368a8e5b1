"""What the tests need of the machine, and what happens where it is lacking."""

import os
from functools import cache
from pathlib import Path

import pytest

from burnish.sandbox.choose import NoSandbox, choose_backend
from burnish.sandbox.software import Software

CHECKOUT = Path(__file__).parents[2]
NOWHERE = "http://127.0.0.1:9"
IMAGE = os.environ.get("BURNISH_TEST_IMAGE")


def require(lacking):
    """A user's machine may lack something, and CI may not."""
    if lacking:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(lacking)


def only_in(name):
    """For a test that takes `sandbox`, and needs or deserves only one back end."""
    return pytest.mark.parametrize(
        "sandbox", [pytest.param(name, marks=pytest.mark.sandbox)], indirect=True
    )


def backend(name):
    return choose_backend(name, Software(IMAGE if name == "docker" else None), "tests", print)


@cache
def why_unavailable(name):
    try:
        backend(name)
    except NoSandbox as absent:
        return absent.causes
    return None
