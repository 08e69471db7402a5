"""Use the marki that is installed for this Python, from an empty folder, as a new user would."""

import json
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

MARKI = [sys.executable, "-I", "-m", "marki"]


def run(folder: str, scenario: str) -> dict:
    summary = json.loads(subprocess.check_output([*MARKI, "run", scenario, "--json"], cwd=folder))
    assert Path(summary["out"], "report.html").is_file()
    return summary


def open_console(folder: str) -> None:
    command = [*MARKI, "console", "--no-browser", "--port", "0"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, **output) as console:
        try:
            found = (re.search(r"http://\S+", line) for line in console.stdout)
            address = next(filter(None, found))[0].rstrip("/")
            page = direct.open(address, timeout=120).read().decode()
            script = re.search(r'<script[^>]* src="/?([^"]+)"', page)[1]
            assert direct.open(f"{address}/{script}", timeout=120).read()
        finally:
            console.terminate()


with tempfile.TemporaryDirectory() as empty:
    assert run(empty, "alphabet")["train_lamp_accuracy"] == 1
    assert run(empty, "shapes")["test_accuracy"] > 0.85
    open_console(empty)
print("The installed marki runs its scenarios and serves its console.")
