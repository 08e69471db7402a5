import re
from collections import Counter
from pathlib import Path

import marki

ROOT = Path(marki.__file__).parent
LAYERS = [
    *("common", "settings", "stimuli", "theory", "learners", "hardware", "records", "designer"),
    *("training", "analysis", "experiments", "views", "api", "console", "cli"),
]
BEHIND_THE_API = {"hardware", "designer", "training", "analysis", "experiments"}


def sources(*layers):
    for layer in layers:
        for source in (ROOT / layer).rglob("*.py"):
            yield source.relative_to(ROOT), source.read_text("utf-8")


def imports(*layers):
    for name, text in sources(*layers):
        yield from ((name, one) for one in re.findall(r"(?:from|import) marki\.(\w+)", text))


def test_every_module_has_its_package():
    assert {one.stem for one in ROOT.iterdir() if one.name[0] != "_"} == {
        *LAYERS,
        "errors",
        "limits",
    }


def test_imports_point_down_the_layers():
    for height, layer in enumerate(LAYERS):
        assert [one for one in imports(layer) if one[1] in LAYERS[height + 1 :]] == []


def test_the_doors_reach_the_machine_through_the_api():
    assert [one for one in imports("cli", "console") if one[1] in BEHIND_THE_API] == []


def test_nothing_outside_the_hardware_reaches_behind_the_simulation():
    inside = re.compile(r"\.banks\b|\b(spec|clock|place)\[0\]|env\.step")
    outside = sources(*(layer for layer in LAYERS if layer != "hardware"))
    assert [name for name, text in outside if inside.search(text)] == []


def test_a_class_has_a_name_of_its_own():
    texts = (text for _, text in sources(*LAYERS))
    names = Counter(name for text in texts for name in re.findall(r"(?m)^class ([A-Z]\w*)", text))
    assert [name for name, count in names.items() if count > 1] == []
