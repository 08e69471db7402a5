import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def lacking(reason):
    """Skip on a user's machine; in CI everything must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data sets that MARKI_DATA names."""
    if not os.environ.get("MARKI_DATA"):
        lacking("set MARKI_DATA to the folder of reference data")
    return Path(os.environ["MARKI_DATA"]).resolve()


@pytest.fixture(scope="session")
def program():
    """Find an outside program, such as `program("ngspice")`."""
    return lambda name: shutil.which(name) or lacking(f"{name} is not installed")
