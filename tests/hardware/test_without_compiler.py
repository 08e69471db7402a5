"""With NUMBA_DISABLE_JIT=1 the kernels are plain Python, to be debugged and covered."""

import json
import os
import subprocess
import sys

import marki

SETTINGS = {
    "data": {"generate": "letters", "classes": list("EOX"), "rotation_deg": 9, "copies": 2},
    "patchboard": {"association_units": 24, "excitatory": 8},
    "potentiometers": {"decay_per_s": 0.01},
    "training": {"epochs": 2, "reinforcement": "gamma"},
    "machine": {"preset": "crossbar"},
    "learners": {
        "rows": ["perceptron", "lms", "backprop"],
        "lms": {"epochs": 2},
        "backprop": {"epochs": 2, "hidden": [3]},
    },
    "faults": [{"kind": "dead-photocell", "at_s": 2, "fraction": 0.1}],
}


def test_plain_python_gives_the_same_weights():
    program = f"import marki, json; print(json.dumps(marki.compare({SETTINGS!r}).run.summary))"
    plain = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    said = subprocess.check_output([sys.executable, "-W", "error", "-c", program], env=plain)
    assert json.loads(said)["weights_sha256"] == marki.run(SETTINGS).summary["weights_sha256"]
