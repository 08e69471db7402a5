"""Where the scenarios and assets that ship with marki are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

SCENARIOS = _ROOT / "scenarios"
ASSETS = _ROOT / "assets"
