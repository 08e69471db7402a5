"""A class, served on loopback. Each client keeps its own cookies, as a browser does."""

import base64
import contextlib
import io
import time
import zipfile

import httpx
import pytest

import marki
from marki import limits
from marki.api.plans import plan_from
from marki.common.bundled import ASSETS
from marki.console.allowance import Allowance
from marki.console.classroom import Classroom
from marki.console.console import Console
from marki.console.controls import CONTROLS
from marki.console.machines import Machines
from marki.console.roles import Role
from marki.console.saving import RunStore
from marki.console.server import origins
from marki.errors import MarkiError


class Browser(httpx.Client):
    def __init__(self, link):
        super().__init__(base_url=link, trust_env=False, verify=False, timeout=120)

    def request(self, *arguments, **options):
        """Like the page, it asks again if it is put off."""
        while (reply := super().request(*arguments, **options)).status_code == 429:
            time.sleep(0.05)
        return reply

    def work(self, control, **arguments):
        return self.post(f"control/{control}", json=arguments)

    def told(self, part):
        return self.get(f"panel?{part}").json()[part]

    def teach(self, strokes, word, name):
        self.work("name", word=word, name=name)
        self.work("draw", strokes=strokes)
        self.work("force", word=word)
        self.work("reinforce").raise_for_status()


@pytest.fixture
def room(tmp_path):
    machines = Machines()
    return Classroom(Console(RunStore(tmp_path), machines, Role.TEACHER), machines.blank, 3600)


@pytest.fixture
def link(serve, room):
    return serve(room).base_url


@pytest.fixture
def teacher(link, room):
    with contextlib.closing(Browser(link.join("teacher/"))) as browser:
        assert browser.get(link.join(room.own_path), follow_redirects=True).url == browser.base_url
        yield browser


@pytest.fixture
def student(link):
    with contextlib.ExitStack() as stack:

        def joined():
            (browser := stack.enter_context(Browser(link))).post("join", json={})
            return browser

        yield joined


def until(holds):
    for _ in range(3000):
        if holds():
            return
        time.sleep(0.01)
    pytest.fail("it never came about")


def test_each_student_has_a_machine_and_can_reach_no_other(student, teacher, link, figure):
    first, second = student(), student()
    first.teach(figure("ring"), 0, "ring")
    first.post("join", json={})  # as a reload may
    assert [one.told("layout")["tray"] for one in (first, second, teacher)] == [1, 0, 0]
    assert httpx.get(link.join("panel"), trust_env=False).status_code == 401
    assert first.get(link.join("/")).status_code == 403

    for path in ("teacher/", "teacher/students", "teacher/?key=", "teacher/panel?frame"):
        assert first.get(path).status_code == 403
    assert first.post("teacher/control/pool", json={}).status_code == 403
    assert first.get("students").status_code == 404
    withheld = {name for name, control in CONTROLS.items() if control.least_role > Role.STUDENT}
    assert {"save", "open_run", "pool", "hand_out", "dismiss"} <= withheld
    assert {first.work(name).status_code for name in withheld} == {404}
    table = [{"path": "iris.csv", "data": base64.b64encode(b"a,b\n1,x\n2,y").decode()}]
    assert "only pictures" in first.work("upload", files=table).json()["message"]
    teacher.teach(figure("ring"), 0, "ring")
    teacher.work("save")
    assert [len(one.get("machines").json()["runs"]) for one in (first, teacher)] == [0, 1]


def test_drawings_are_pooled_by_name_and_handed_to_all(student, teacher, figure):
    first, second = student(), student()
    first.work("sign", name="<b>first")
    for browser, kind, word, name in (
        (first, "ring", 0, "Ring"),
        (first, "cross", 1, "x"),
        (second, "cross", 0, "cross"),
        (second, "ring", 5, "ring"),
    ):
        browser.teach(figure(kind, 40 * word), word, name)
    overview = teacher.get("students").json()
    assert [(one["name"], one["slides"]) for one in overview] == [("<b>first", 2), ("Student 2", 2)]
    assert overview[0]["curve"]
    assert [one["name"] for one in teacher.get("students/2").json()] == ["cross", "ring"]

    for browser, squash in ((first, 0), (second, 99)):
        browser.teach(figure("triangle", squash), 7, "")
    teacher.work("pool")
    suggested = [one["suggested"] for one in teacher.told("piles")["piles"]]
    assert suggested == ["Ring", "x", "", "cross", ""]
    teacher.work("file", names=["ring", "cross", "", "cross", ""])
    for browser in (first, second):
        browser.work("undo")
    assert "not in your tray already" in teacher.work("pool").json()["message"]
    teacher.work("hand_out")
    assert (first.told("frame")["handout"], first.told("layout")["tray"]) == (4, 2)
    for browser in (first, student()):  # one who comes late gets it too
        browser.work("take_handout", take=True)
        assert (browser.told("layout")["tray"], browser.told("frame")["presentations"]) == (4, 0)
    first.work("undo")
    assert first.told("layout")["names"][:2] == ["Ring", "x"]


def test_a_students_download_is_a_run_that_names_no_folder_of_the_server(student, tmp_path):
    browser = student()
    for control, arguments in (
        ("scenario", {"name": "shapes"}),
        ("speed", {"times": None}),
        ("run", {}),
    ):
        browser.work(control, **arguments)
    until(lambda: browser.told("frame")["resting"])
    archive = zipfile.ZipFile(io.BytesIO(browser.work("download").content))
    assert not any(str(ASSETS).encode() in archive.read(name) for name in archive.namelist())
    archive.extractall(tmp_path / "home")
    run = marki.load_run(tmp_path / "home/wobbly-shapes")
    assert run.summary["weights_sha256"] == marki.run("shapes").summary["weights_sha256"]


def test_machines_are_capped_and_idle_or_dismissed_ones_are_dropped(
    student, teacher, room, monkeypatch
):
    monkeypatch.setattr(limits, "CLASS_MACHINES", 3)
    idle, dismissed, busy, late = (student() for _ in range(4))
    assert "The class is full" in late.post("join", json={}).json()["message"]
    seat = room.students[idle.cookies["seat"]].seat
    record = seat.console.session.machine.history.trainer.recorder.folder.path
    seat.console.touched_s -= 3601
    teacher.work("dismiss", number=2)
    until(lambda: len(room.students) == 1 and not record.exists())
    assert [one.get("panel").status_code for one in (idle, dismissed, busy)] == [401, 401, 200]
    assert "This is a new one" in idle.post("join", json={}).json()["message"]


def test_a_student_who_asks_too_much_is_put_off_alone(student, room, png, monkeypatch):
    eager, other = student(), student()
    room.students[eager.cookies["seat"]].seat.page_time.spend(600)
    asked = [one.send(one.build_request("GET", "panel")) for one in (eager, other)]
    assert [one.status_code for one in asked] == [429, 200]

    picture = {"path": "a.png", "data": base64.b64encode(png(["ring"])).decode()}
    assert "up to 50 pictures" in other.work("upload", files=[picture] * 51).json()["message"]
    monkeypatch.setattr(limits, "STUDENT_PICTURE_PIXELS", 100)
    assert "over 100 pixels" in other.work("upload", files=[picture]).json()["message"]
    monkeypatch.setattr(limits, "STUDENT_UPLOAD_BYTES", 100)
    assert other.work("upload", files=[picture]).status_code == 413


def test_an_allowance_fills_at_its_share_and_no_further_than_its_brim(monkeypatch):
    wall_s = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: wall_s[0])
    allowance = Allowance(0.1, most_s=2)
    wall_s[0] = 1000
    allowance.spend(2.5)
    assert allowance.wait_s == pytest.approx(5)
    wall_s[0] += 5.01
    assert allowance.wait_s == 0


def test_a_tray_too_large_for_students_is_refused_at_the_start(console, monkeypatch):
    monkeypatch.setattr(limits, "STUDENT_SLIDES", 100)
    with pytest.raises(MarkiError, match="180 slides, and a student's holds 100"):
        Classroom(console, plan_from("shapes"), 60)


def test_a_server_on_every_network_is_linked_by_those_that_students_can_reach(monkeypatch):
    def card(address):
        return [type("Address", (), {"family": 2, "address": address})]

    cards = {"lo": "127.0.0.1", "wifi": "192.0.2.7", "unplugged": "192.0.2.9", "own": "169.254.0.1"}
    states = {name: type("State", (), {"isup": name != "unplugged"}) for name in cards}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {n: card(one) for n, one in cards.items()})
    monkeypatch.setattr("psutil.net_if_stats", lambda: states)
    assert origins("0.0.0.0", 1960) == ["http://192.0.2.7:1960"]
    assert origins("::1", 1960) == ["http://[::1]:1960"]
