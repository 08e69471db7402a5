import base64
import csv
import io
import socket

import pytest
from click.testing import CliRunner

from marki import limits
from marki.api.plans import plan_from
from marki.cli import main
from marki.common.bundled import ASSETS
from marki.console.console import Console
from marki.console.controls import CONTROLS, KIOSK_CONTROLS
from marki.console.kiosk import Attendant


@pytest.fixture
def client(serve, console):
    return serve(console)


def upload(client, files, **more):
    files = [
        {"path": path, "data": base64.b64encode(data).decode()} for path, data in files.items()
    ]
    return client.post("control/upload", json={"files": files, **more})


def test_only_its_own_page_is_answered(client):
    port = client.base_url.port
    for headers in (
        {"Host": f"example.invalid:{port}"},
        {"Host": f"localhost.example.invalid:{port}"},
        {"Origin": "http://example.invalid"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
    ):
        assert client.get("frame", headers=headers).status_code == 403
        assert client.post("control/speed", json={"times": 5}, headers=headers).status_code == 403
    assert client.post("control/speed", content='{"times": 5}').status_code == 415
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert client.get("frame", headers=own).json()["speed"] == 1
    assert "default-src 'self'" in client.get("").headers["content-security-policy"]


def test_a_bad_control_gets_a_message_and_changes_nothing(client):
    before = client.get("frame").json()
    for name, body, message in (
        ("run", "{}", "The tray is empty"),
        ("reinforce", "{}", "Draw a figure first"),
        ("save", "{}", "nothing to save"),
        ("select", '{"knob": 512}', "no potentiometer 512"),
        ("turn", '{"knob": -1, "volts": 1}', "units 0 to 511"),
        ("turn", '{"knob": 1, "volts": NaN}', "finite number"),
        ("speed", '{"times": 0}', "times"),
        ("speed", '{"times": 1, "console": 1}', "speed"),
        ("speed", "{", "one JSON object"),
        ("name", f'{{"word": 0, "name": "{"x" * 41}"}}', "at most 40"),
        ("draw", '{"png": "AAAA"}', "A drawing is a PNG"),
        ("scenario", '{"name": "shape"}', "Did you mean shapes?"),
        ("scenario", '{"name": "pyproject.toml"}', "not a bundled scenario"),
        ("open_run", '{"name": ".."}', "no finished run"),
    ):
        headers = {"Content-Type": "application/json"}
        answer = client.post(f"control/{name}", content=body, headers=headers)
        assert answer.status_code == 400
        assert message in answer.json()["message"]
    assert client.get("frame").json() == before


def test_a_bad_upload_is_named_and_leaves_no_file(client, figure, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    ring, before = figure("ring"), client.get("frame").json()
    for files, message in (
        ({"cut.png": ring[:90]}, "Cannot read cut.png"),
        ({"empty.png": b""}, "Cannot read empty.png"),
        ({"a.png": ring, "b.png": ring}, "Throw the forcing switch"),
        ({"set/o/1.png": ring, "set/x/2.png": b"text"}, "2.png"),
        ({"notes.txt": b"a letter"}, "notes.txt"),
        ({"../outside.png": ring, "set/o/1.png": ring}, "cannot use"),
        ({"set": ring, "set/o/1.png": ring}, "set"),
    ):
        answer = upload(client, files)
        assert answer.status_code == 400
        assert message in answer.json()["message"]
        assert str(scratch) not in answer.json()["message"]
    assert client.get("frame").json() == before
    assert not list(scratch.iterdir())


def test_uploads_are_capped_whether_or_not_they_declare_their_length(client, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 1000)
    assert upload(client, {"large.png": bytes(2000)}).status_code == 413
    chunks, headers = iter([b" " * 1000] * 2), {"Content-Type": "application/json"}
    assert client.post("control/upload", content=chunks, headers=headers).status_code == 413


def test_pictures_folders_and_tables_are_all_taken(client, figure):
    client.post("control/force", json={"word": 4})
    upload(client, {"a.png": figure("ring"), "b.PNG": figure("ring", 20), ".DS_Store": b"\0"})
    assert [slide["word"] for slide in client.get("layout").json()["slides"]] == [4, 4]

    folder = {f"mine/{kind}/1.png": figure(kind) for kind in ("ring", "cross")}
    assert upload(client, folder).json() == {"unsaved": True}  # the page asks first
    upload(client, folder | {"mine/.DS_Store": b"\0"}, discard=True)
    layout = client.get("layout").json()
    assert (layout["title"], layout["names"]) == ("mine", ["cross", "ring"])

    upload(client, {"iris.csv": (ASSETS / "iris.csv").read_bytes()})
    assert client.get("layout").json()["tray"] == 150


def test_weights_are_exported_as_they_stand(client):
    client.post("control/turn", json={"knob": 9, "volts": 11})
    rows = list(csv.DictReader(io.StringIO(client.get("weights.csv").text)))
    assert len(rows) == 512
    turned = {"potentiometer": "9", "a_unit": "9", "r_unit": "1", "weight_v": "11.000000"}
    assert [row for row in rows if float(row["weight_v"])] == [turned]


def test_a_kiosk_has_no_way_to_files(serve):
    console = Console(None)
    client = serve(console, Attendant(console, plan_from("shapes", {}), 60))
    withheld = CONTROLS.keys() - KIOSK_CONTROLS
    assert {"upload", "save", "open_run", "scenario", "scrub"} <= withheld
    for name in withheld:
        assert client.post(f"control/{name}", json={}).status_code == 404
    assert client.get("weights.csv").status_code == 404
    layout = client.get("layout").json()
    assert layout["runs"] == layout["scenarios"] == []


def test_the_command_explains_what_stops_it(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = CliRunner().invoke(main, ["console", "--port", str(taken.getsockname()[1])])
    unknown = CliRunner().invoke(main, ["console", "shape", "--port", "0", "--no-browser"])
    assert (busy.exit_code, unknown.exit_code) == (2, 2)
    assert "Choose another with --port" in busy.stderr
    assert "Did you mean shapes?" in unknown.stderr
