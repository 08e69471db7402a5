import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from PIL import Image, ImageDraw, ImageFont, ImageOps

from marki.stimuli.typefaces import typeface_file

os.environ["SCIPY_ARRAY_API"] = "1"  # or scikit-learn skips one of its estimator checks

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A user's machine may lack a program or a data set. CI may not."""
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data sets that MARKI_DATA names."""
    if not os.environ.get("MARKI_DATA"):
        pytest.skip("set MARKI_DATA to the folder of reference data")
    return Path(os.environ["MARKI_DATA"]).resolve()


@pytest.fixture(scope="session")
def program():
    """Find an outside program, such as `program("ngspice")`."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def write():
    """Lines of text, in black on white."""

    def write(text, size=80, margin=30):
        font = ImageFont.truetype(typeface_file("sans"), int(size))
        picture = Image.new("L", (12 * int(size), 8 * int(size)))
        ImageDraw.Draw(picture).multiline_text((size, size), text, 255, font, spacing=size // 2)
        return ImageOps.invert(ImageOps.expand(picture.crop(picture.getbbox()), margin))

    return write
