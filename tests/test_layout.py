import ast
from pathlib import Path

import marki

LAYERS = (
    ["settings", "stimuli", "theory", "learners", "hardware", "records", "experiments", "views", "api", "console", "cli"]
)


def test_imports_point_down_the_layers():
    root, upward = Path(marki.__file__).parent, []
    for height, layer in enumerate(LAYERS):
        for source in (root / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("marki."):
                    if node.module.split(".")[1] in LAYERS[height + 1 :]:
                        upward.append(f"{source.relative_to(root)} imports {node.module}")
    assert upward == []
