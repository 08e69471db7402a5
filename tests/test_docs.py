"""The manual's examples run, its links lead somewhere, and its settings page is current."""

import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from marki.cli import main
from marki.common.bundled import ASSETS
from marki.settings.loading import load_scenario

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, text) for language, text in found if language in ("sh", "python", "toml")]


def run_commands(text):
    for line in text.replace("\\\n", " ").splitlines():
        if words := shlex.split(line, comments=True):
            assert words[0] == "marki", line
            arguments = [str(x) for word in words[1:] for x in expand(word)]
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"


def expand(word):
    return sorted(Path().glob(word)) if "*" in word else [word]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ASSETS, "assets")
    variables = {}
    for language, text in blocks(page):
        if language == "python":
            exec(text, variables)
        elif language == "sh":
            run_commands(text)
        elif named := re.match(r"# (\S+\.toml)\n", text):
            Path(named[1]).write_text(text, encoding="utf-8")
        else:
            load_scenario(tomllib.loads(text))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_files_that_are_named_exist(page):
    sources = [path.as_posix() for path in ROOT.glob("[!.]*/**/*.py")]
    for name in re.findall(r"[` ]([\w/]+\.py)[` ]", page.read_text(encoding="utf-8")):
        assert any(source.endswith(f"/{name}") for source in sources), name


def test_the_settings_page_is_current():
    page = runpy.run_path(ROOT / "docs/settings.py")["page"]()
    assert (ROOT / "docs/settings.md").read_text(encoding="utf-8") == page, "run: make manual"


def test_the_notebook_goes_from_bench_data_to_a_table_and_a_figure(tmp_path):
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    notebook = nbformat.read(ROOT / "examples/own-device.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    assert sum("image/png" in data for data in shown) == 2
    assert any("<table" in data.get("text/html", "") for data in shown)
    assert (tmp_path / "backlash.pdf").read_bytes().startswith(b"%PDF")
