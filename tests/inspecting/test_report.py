import base64
import io
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

import marki
from marki.common.bundled import ASSETS
from marki.errors import MarkiError
from marki.views.learning import curve_of_log, learning_curve

SECTIONS = (
    "slides learning classes confusion mistakes weights projections patchboard settings provenance"
)
MARKUP = "<script>alert(1)</script>"


class Page(HTMLParser):
    def __init__(self, run):
        super().__init__()
        self.tags, self.text = [], ""
        self.html = run.write_report().read_text(encoding="utf-8")
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def section(self, name):
        return self.html.split(f'<h2 id="{name}">')[1].split("<h2")[0]


@pytest.fixture(scope="module")
def weak():
    return marki.run("shapes", {"patchboard.association_units": 30, "title": MARKUP})


@pytest.fixture(scope="module")
def page(weak):
    return Page(weak)


def test_the_page_is_whole_offline_and_holds_no_markup_or_folder_of_the_user(page, weak):
    headings = [attributes["id"] for tag, attributes in page.tags if tag == "h2"]
    assert headings == ["diagnosis", *SECTIONS.split()]
    assert weak.diagnosis[0].evidence in page.text
    assert MARKUP in page.text
    assert not {"script", "link", "a", "iframe"} & {tag for tag, _ in page.tags}
    assert all(
        one["src"].startswith("data:") and one["alt"] for tag, one in page.tags if tag == "img"
    )
    assert str(ASSETS) not in page.html
    for digest in (*weak.folder.manifest.sha256.values(), weak.summary["weights_sha256"]):
        assert digest in page.text


def test_the_confusion_matrix_agrees_with_the_score(page, weak):
    rows = page.section("confusion").split("</thead>")[1]
    counts = np.array([int(n or 0) for n in re.findall(r">(\d*)</td>", rows)]).reshape(3, 3)
    assert counts.sum(axis=1).tolist() == [20, 20, 20]
    assert np.trace(counts) / 60 == weak.summary["test_accuracy"]
    assert page.section("mistakes").count("taken for") == min(60 - np.trace(counts), 12)


def test_assumed_values_are_marked(page):
    def status(key):
        return re.search(rf"{key}</code>.*?class=\"status (\w+)", page.html, re.DOTALL)[1]

    assert status("potentiometers.backlash_deg") == "assumed"
    assert status("potentiometers.range_v") == "reported"
    assert status("patchboard.association_units") == "assumed"  # history vouches for 512 only


def test_the_learning_curve_agrees_with_the_epochs_file(weak):
    epochs = np.genfromtxt(weak.folder.path / "epochs.csv", delimiter=",", names=True)
    curve = curve_of_log(weak.folder, weak.summary["presentations"], 180)
    assert curve.by_meters == pytest.approx(epochs["accuracy"])
    assert curve.by_lamps == pytest.approx(epochs["lamp_accuracy"])
    assert curve.corrected == pytest.approx(epochs["corrections"] / 180)
    (tested,) = (line for line in weak.plot().axes[0].lines if "each epoch" in line.get_label())
    assert tested.get_ydata() == pytest.approx(epochs["test_accuracy"])


def test_a_curve_of_whole_epochs_needs_no_log(short_run, monkeypatch):
    run = short_run({"training.epochs": 253, "training.stop_when_clean": False})
    from_log = curve_of_log(run.folder, 1265, 20)
    monkeypatch.setattr(type(run.folder), "logs", None)
    curve = learning_curve(run.outcome, 1265)
    assert curve.per_point == 20
    assert np.array(curve[2:]) == pytest.approx(np.array(from_log[2:]))
    assert curve.time_s == pytest.approx(from_log.time_s, abs=1)


def test_one_to_one_weights_project_onto_their_own_cells():
    run = marki.run("alphabet", {"data.classes": ["L", "T"], "patchboard.wiring": "one-to-one"})
    encoded = re.search(r"base64,([^\"]+)", Page(run).section("projections"))[1]
    red, _, blue = np.asarray(Image.open(io.BytesIO(base64.b64decode(encoded))), int).T
    weights_v = run.trace.weights_v[-1, :400].reshape(20, 20)
    assert np.array_equal(np.sign(red - blue).T[weights_v != 0], np.sign(weights_v[weights_v != 0]))


def test_faults_stand_among_the_settings(short_run):
    settings = Page(short_run(faults=True)).section("settings")
    assert re.search(r"faults.2.kind</code></td><td>seized-motor", settings)
    assert re.search(r"faults.2.at_s</code></td><td>0.7 s", settings)


def test_the_page_fits_a_phone_and_a_sheet_of_a4(program, tmp_path):
    chromium, sync_api = program("chromium"), pytest.importorskip("playwright.sync_api")
    run = marki.run("alphabet", {"training.epochs": 2, "data.test_copies": 2})
    overflow = (
        "[...document.querySelectorAll('.scroll, html')].map(e => e.scrollWidth - e.clientWidth)"
    )
    lettering = """[...document.querySelectorAll('.panels img')].map(
        image => 16 * image.clientWidth / image.naturalWidth)"""  # 12 points are 16 pixels
    with sync_api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 390, "height": 660})
        page.goto(run.write_report().as_uri())
        lead = page.locator(".conclusion")
        assert " ".join(lead.inner_text().split()) == run.conclusion
        assert lead.bounding_box()["y"] + lead.bounding_box()["height"] < 660
        assert page.evaluate(overflow)[0] == 0 < max(page.evaluate(overflow))  # the matrix scrolls
        assert min(page.evaluate(lettering)) > 10

        page.emulate_media(media="print")
        page.set_viewport_size({"width": 680, "height": 1000})  # A4, less its margins
        assert set(page.evaluate(overflow)) == {0}


def test_a_run_made_by_hand(by_hand):
    assert "knob 7 turned to +5 V" in Page(by_hand).text


def test_a_run_of_no_epochs():
    assert "No slide was shown" in Page(marki.run("alphabet", {"training.epochs": 0})).text


def test_a_table_of_many_classes(tmp_path):
    numbers = np.random.default_rng(0).random((512, 4))
    lines = (f"{','.join(map(str, row))},<b>{n % 256}" for n, row in enumerate(numbers))
    (tmp_path / "many.csv").write_text("a,b,c,d,kind\n" + "\n".join(lines), encoding="utf-8")
    page = Page(marki.train(tmp_path / "many.csv", {"training.epochs": 2, "data.label": "kind"}))
    assert "stimulus switches" in page.text
    assert "<b>0" in page.text
    assert len(page.html) < 2e6


def test_commands_write_a_report_unless_told_not_to(command, tmp_path):
    command("run", "alphabet", "--set", "training.epochs=0", "--out", "run", "--no-report")
    assert not (tmp_path / "run/report.html").exists()
    assert "report.html" in command("resume", "run").stdout
    assert marki.load_run(tmp_path / "run").has_report


def test_a_report_elsewhere_replaces_nothing(alphabet, tmp_path):
    (tmp_path / "mine.html").write_text("mine", encoding="utf-8")
    with pytest.raises(MarkiError, match="already exists"):
        alphabet.write_report(tmp_path / "mine.html")


def test_a_run_shows_itself_in_a_notebook_without_restyling_it(weak):
    html = weak._repr_html_()
    assert f"{100 * weak.summary['test_accuracy']:.1f}" in html
    assert "--set machine.preset=crossbar" in html
    assert "<style" not in html
    assert MARKUP not in html
