import re
from pathlib import Path

import marki

LAYERS = [
    *("common", "settings", "stimuli", "theory", "learners", "hardware", "records"),
    *("designer", "training", "analysis", "experiments", "views", "api", "console", "cli"),
]


def test_imports_point_down_the_layers():
    root = Path(marki.__file__).parent
    upward = [
        f"{source.relative_to(root)} imports {imported}"
        for height, layer in enumerate(LAYERS)
        for source in (root / layer).rglob("*.py")
        for imported in re.findall(r"(?:from|import) marki\.(\w+)", source.read_text("utf-8"))
        if imported in LAYERS[height + 1 :]
    ]
    assert upward == []
