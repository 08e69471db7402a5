import base64
import csv
import io
import logging
import re
import shlex
import socket
import subprocess
import sys
import threading
import zipfile

import httpx
import numpy as np
import pytest
from click.testing import CliRunner

from marki.api.plans import plan_from
from marki.cli import main
from marki.common.bundled import ASSETS
from marki.console.controls import CONTROLS
from marki.console.guard import OneUseLink
from marki.console.kiosk import Kiosk
from marki.console.machines import Machines
from marki.console.roles import Role
from marki.console.room import Room

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def client(serve, console):
    return serve(Room(console))


def told(client, part):
    return client.get(f"panel?{part}").json()[part] | {"stamp": None}


def upload(client, files, **more):
    files = [
        {"path": path, "data": base64.b64encode(data).decode()} for path, data in files.items()
    ]
    return client.post("control/upload", json={"files": files, **more})


def classes(client):
    layout = told(client, "layout")
    return {layout["names"][one["word"]]: one["count"] for one in layout["classes"]}


def test_only_its_own_page_is_answered(client):
    port = client.base_url.port
    for headers in (
        {"Host": f"example.invalid:{port}"},
        {"Host": f"localhost.example.invalid:{port}"},
        {"Origin": "http://example.invalid"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
    ):
        assert client.get("panel", headers=headers).status_code == 403
        assert client.post("control/speed", json={"times": 5}, headers=headers).status_code == 403
    assert client.post("control/speed", content='{"times": 5}').status_code == 415
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert client.get("panel?frame", headers=own).json()["frame"]["speed"] == 1
    assert "default-src 'self'" in client.get("").headers["content-security-policy"]


def test_nothing_is_served_without_the_token_and_the_browsers_link_works_once(serve, console):
    opener = OneUseLink((room := Room(console)).own_path)
    client = serve(room, opener)
    for path in ("/", "/panel", "/js/main.js", f"{room.prefix[:-1]}/", f"{room.prefix}x/"):
        assert client.get(client.base_url.join(path)).status_code in (403, 404)
    assert client.get(client.base_url.join(room.prefix)).headers["location"] == f".{room.prefix}/"
    first, second = (client.get(client.base_url.join(opener.path)) for _ in range(2))
    assert (first.headers["location"], second.status_code) == (room.own_path, 403)


def test_a_bad_control_gets_a_message_and_changes_nothing(client):
    before = told(client, "frame")
    for name, body, message in (
        ("run", "{}", "The tray is empty"),
        ("reinforce", "{}", "Draw a figure first"),
        ("save", "{}", "nothing to keep"),
        ("undo", "{}", "nothing to undo"),
        ("remove", "{}", "First press a slide"),
        ("repair", "{}", "Nothing is broken"),
        ("select", '{"knob": 512}', "no potentiometer 512"),
        ("turn", '{"knob": -1, "volts": 1}', "units 0 to 511"),
        ("turn", '{"knob": 1, "volts": NaN}', "finite number"),
        ("speed", '{"times": 0}', "times"),
        ("speed", '{"times": 1, "console": 1}', "speed"),
        ("speed", "{", "one JSON object"),
        ("name", f'{{"word": 0, "name": "{"x" * 41}"}}', "at most 40"),
        ("name", '{"word": 0, "name": "figure 2"}', "already called figure 2"),
        ("draw", '{"strokes": [[[1, 5000]]]}', "strokes"),
        ("draw", f'{{"strokes": [{[[1, 1]] * 2001}]}}', "up to 2,000 points"),
        ("scenario", '{"name": "shape"}', "Did you mean shapes?"),
        ("scenario", '{"name": "pyproject.toml"}', "not a bundled scenario"),
        ("open_run", '{"name": ".."}', "no finished run"),
    ):
        answer = client.post(f"control/{name}", content=body, headers=JSON)
        assert answer.status_code == 400
        assert message in answer.json()["message"]
    assert told(client, "frame") == before


def test_a_bad_upload_is_named_and_leaves_no_file(client, png, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    ring, before = png(["ring"]), told(client, "frame")
    for files, message in (
        ({"cut.png": ring[:90]}, "Cannot read cut.png"),
        ({"ring.png": ring, "empty.png": b""}, "Cannot read empty.png"),
        ({"set/o/1.png": ring, "set/x/2.png": b"text"}, "2.png"),
        ({"cut.zip": b"PK"}, "Cannot unpack cut.zip"),
        ({"notes.txt": b"a letter"}, "notes.txt"),
        ({"../outside.png": ring, "set/o/1.png": ring}, "cannot use"),
        ({"mine/run.json": b"{}"}, "run.json is damaged"),
    ):
        answer = upload(client, files)
        assert answer.status_code == 400
        assert message in answer.json()["message"]
        assert str(scratch) not in answer.json()["message"]
    assert told(client, "frame") == before
    assert not list(scratch.iterdir())


def test_uploads_are_capped_whether_or_not_they_declare_their_length(client, monkeypatch):
    monkeypatch.setattr(Role, "caps", Role.OWNER.caps._replace(upload_bytes=1000))
    assert upload(client, {"large.png": bytes(2000)}).status_code == 413
    assert (
        client.post("control/upload", content=iter([b" " * 1000] * 2), headers=JSON).status_code
        == 413
    )


def test_an_upload_that_breaks_off_is_no_error(client, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("uvicorn"), "propagate", True)
    link = client.base_url
    with socket.create_connection((link.host, link.port)) as page:
        head = f"POST {link.path}control/upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900"
        page.sendall(f"{head}\r\nContent-Type: application/json\r\n\r\n{{".encode())
        client.get("panel")
    assert client.post("control/touch", json={}).status_code == 200
    assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []


def test_pictures_and_the_rows_of_a_page_wait_to_be_told_their_classes(client, png):
    client.post("control/force", json={"word": 4})
    page = png(["ring"] * 3, ["triangle"] * 3, ["cross"] * 2)
    upload(client, {"a.png": png(["ring"]), "page.PNG": page, ".DS_Store": b"\0"})
    waiting = [
        (one["title"], one["count"], one["suggested"]) for one in told(client, "piles")["piles"]
    ]
    rows = [(f"page.PNG, row {row}", count, "") for row, count in ((1, 3), (2, 3), (3, 2))]
    assert (waiting, classes(client)) == ([("a.png", 1, "figure 5"), *rows], {})
    client.post("control/file", json={"names": ["figure 5", "Figure 5", "", "x"]})
    assert classes(client) == {"figure 5": 4, "x": 2}
    assert told(client, "frame")["advice"]["target"] == "run"


def test_folders_and_tables_give_a_new_machine_and_a_doubt_is_asked_about(client, png):
    client.post("control/turn", json={"knob": 1, "volts": 1})
    folder = {f"mine/{kind}/1.png": png([kind]) for kind in ("ring", "cross")}
    assert upload(client, folder).status_code == 409  # the page asks first
    upload(client, folder | {"mine/.DS_Store": b"\0"}, discard=True)
    assert (told(client, "layout")["title"], classes(client)) == ("mine", {"cross": 1, "ring": 1})

    upload(client, {"iris.csv": (ASSETS / "iris.csv").read_bytes()})
    assert told(client, "layout")["tray"] == 150
    assert client.get("slides/2/48").json()["numbers"] == [101, 100]

    rows = (f"{'ab'[n % 2]},{n * 7 % 11}.5,{'xy'[n // 6]}\n" for n in range(12))
    doubtful = {"two.csv": f"colour,size,shape\n{''.join(rows)}".encode()}
    assert list(upload(client, doubtful).json()["settings"]) == ["data.label"]
    upload(client, doubtful, settings={"data.label": "colour"})
    assert classes(client) == {"a": 6, "b": 6}


def test_a_downloaded_run_opens_again_zipped_or_as_a_folder(client, figure):
    for name, arguments in (
        ("name", {"word": 5, "name": "still to come"}),
        ("draw", {"strokes": figure("ring")}),
        ("force", {"word": 2}),
        ("reinforce", {}),
    ):
        client.post(f"control/{name}", json=arguments)
    archive = zipfile.ZipFile(
        io.BytesIO(zipped := client.post("control/download", json={}).content)
    )
    before = told(client, "layout"), told(client, "frame")["weights_sha256"]
    folder = {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}
    for files in (folder, {"mine (1).ZIP": zipped}):
        client.post("control/blank", json={}).raise_for_status()
        upload(client, files)
        assert (told(client, "layout"), told(client, "frame")["weights_sha256"]) == before


def test_a_long_load_says_how_far_it_is(client, monkeypatch):
    begun, released = threading.Event(), threading.Event()

    def slowly(source, overrides, progress):
        progress("Making slides", 500, 2000)
        begun.set()
        released.wait(60)
        return plan_from(source)

    monkeypatch.setattr("marki.console.machines.plan_from", slowly)
    loading = threading.Thread(target=lambda: client.post("control/scenario", json={"name": "xor"}))
    loading.start()
    assert begun.wait(60)
    news = client.get("panel?frame").json()
    released.set()
    loading.join()
    assert news == {"busy_with": "Making slides: 500 of 2,000"}


def test_weights_are_exported_as_they_stand(client):
    client.post("control/turn", json={"knob": 9, "volts": 11})
    rows = list(csv.DictReader(io.StringIO(client.get("weights.csv").text)))
    assert len(rows) == 512
    turned = {"potentiometer": "9", "a_unit": "9", "r_unit": "1", "weight_v": "11.000000"}
    assert [row for row in rows if float(row["weight_v"])] == [turned]


def test_exported_weights_are_dialled_into_another_machine_and_that_is_undone(client):
    def weights_v():
        return np.loadtxt(io.StringIO(client.get("weights.csv").text), delimiter=",", skiprows=1)[
            :, 3
        ]

    client.post("control/turn", json={"knob": 9, "volts": -6})
    exported, turned_v = client.get("weights.csv").content, weights_v()
    client.post("control/blank", json={"discard": True})
    assert "have set the weights of w.csv" in upload(client, {"w.csv": exported}).json()["message"]
    assert weights_v() == pytest.approx(turned_v, abs=0.05)
    client.post("control/undo", json={})
    assert not weights_v().any()
    client.post("control/scenario", json={"name": "bars"})
    assert upload(client, {"w.csv": exported}).json()["message"].startswith("w.csv, line")


def test_a_kiosk_has_a_plain_address_and_no_way_to_files(serve):
    client = serve(Kiosk(Machines(), plan_from("shapes", {}), 60))
    assert (client.base_url.path, client.get("").status_code) == ("/", 200)
    withheld = {name for name, control in CONTROLS.items() if control.least_role > Role.VISITOR}
    assert {"upload", "save", "download", "open_run", "scenario", "look_back"} <= withheld
    for name in withheld:
        assert client.post(f"control/{name}", json={}).status_code == 404
    assert {client.get(path).status_code for path in ("weights.csv", "machines")} == {404}


def test_the_command_explains_what_stops_it():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for words, message in (
            (f"--port {taken.getsockname()[1]}", "Choose another with --port"),
            ("shape --port 0", "Did you mean shapes?"),
            ("--host 127.0.0.1", "--host needs --class"),
            ("--class --kiosk", "not both"),
        ):
            result = CliRunner().invoke(main, ["console", "--no-browser", *words.split()])
            assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_a_browser_that_waits_for_the_terminal_holds_nothing_up(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER", f"sh -c {shlex.quote('read line')} %s")
    command = [sys.executable, "-m", "marki", "console", "--port", "0", "--out", tmp_path]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            link = re.search(r"http://\S+", child.stdout.readline())[0]
            assert httpx.get(link, trust_env=False, timeout=60).status_code == 200
        finally:
            child.terminate()
