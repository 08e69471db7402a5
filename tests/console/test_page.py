"""The page in Chromium, used as a visitor would use it."""

import pytest
from playwright.sync_api import expect, sync_playwright

import marki
from marki.api.plans import plan_from
from marki.common.bundled import ASSETS
from marki.console.classroom import Classroom
from marki.console.console import Console
from marki.console.kiosk import Kiosk
from marki.console.machines import Machines
from marki.console.roles import Role
from marki.console.room import Room
from marki.console.saving import RunStore

PATIENCE_MS = 60_000  # the first use of a kernel may have to compile it
SCREENS = [(390, 844), (768, 1024), (1080, 1920), (1366, 650), (1920, 1080), (844, 390)]
expect.set_options(timeout=PATIENCE_MS)

FLAWS = """() => {
  const shown = [...document.querySelectorAll("body *")].filter((one) => one.checkVisibility());
  const box = (one) => (one.closest("label") ?? one).getBoundingClientRect();
  const hasText = (one) => [...one.childNodes].some((node) => node.data?.trim());
  const atFoot = ({ x, width, bottom }) => document.elementFromPoint(x + width / 2, bottom - 4);
  const flaws = {
    "small text": (one) => hasText(one) && parseFloat(getComputedStyle(one).fontSize) < 12,
    "small target": (one) =>
      one.matches("button, a, input, select") && Math.min(box(one).width, box(one).height) < 44,
    "out of sight": (one) =>
      one.matches("#pad, #answer, #reinforce, #undo, .lamp") && box(one).bottom > innerHeight,
    covered: (one) =>
      one.matches("#pad, #reinforce, :not([inert]) > .lamp") && !one.contains(atFoot(box(one))),
    "cut off": (one) => one.id === "leads" && one.scrollHeight > one.clientHeight + 8,
    "small slate": (one) =>
      one.id === "pad" && box(one).width < (innerWidth < innerHeight ? innerWidth / 2 : 260),
    "too wide": (one) => one.matches("main, header") && document.body.scrollWidth > innerWidth,
  };
  return Object.entries(flaws).flatMap(([flaw, has]) =>
    shown.filter(has).map((one) => `${flaw}: ${one.outerHTML.slice(0, 60)}`),
  );
}"""


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser, serve):
    """Open a room's page, or a link. It must raise no error, and ask nothing of anywhere else."""
    pages, errors = [], []

    def opened(where, size=(1366, 650), **options):
        link = where if isinstance(where, str) else str(serve(where).base_url.join(where.own_path))
        origin = "/".join(link.split("/")[:3])
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", errors.append)
        page.on("console", lambda said: "status of 4" in said.text or errors.append(said.text))
        page.on("request", lambda sent: origin in sent.url or errors.append(sent.url))
        page.goto(link)
        page.wait_for_selector("#r-units .lamp")
        pages.append(page)
        return page

    yield opened
    for page in pages:
        page.close()
    assert errors == []


@pytest.fixture
def room(console):
    console.pace.speed = 30.0
    return Room(console)


def on_slate(page, stroke):
    box = page.locator("#pad").bounding_box()
    scale = box["width"] / 1000
    return [{"x": box["x"] + x * scale, "y": box["y"] + y * scale} for x, y in stroke]


def draw(page, strokes):
    for first, *rest in (on_slate(page, stroke[:: 1 + len(stroke) // 10]) for stroke in strokes):
        page.mouse.move(**first)
        page.mouse.down()
        for point in rest:
            page.mouse.move(**point)
        page.mouse.up()


def press(page, name):
    page.get_by_role("button", name=name).last.dispatch_event("click")


def guide_says(page, words):
    expect(page.locator("#guide")).to_contain_text(words)


def test_it_is_taught_a_mistake_is_undone_and_a_reload_loses_nothing(visit, room, figure):
    page = visit(room)
    page.get_by_label("Name of R0").press_sequentially("<i>o\n")
    draw(page, figure("ring"))
    guide_says(page, "Step 2")
    page.locator(".lamp").first.click()
    page.locator("#reinforce").click()
    guide_says(page, "It has learnt “<i>o”")
    page.get_by_label("Force R1").click()
    guide_says(page, "Now draw a figure for “figure 2”")
    draw(page, figure("cross"))
    press(page, "Reinforce")
    guide_says(page, "Now it says “figure 2”")
    before = page.inner_text("#sha")

    draw(page, figure("triangle"))
    press(page, "R0 ")
    press(page, "Reinforce")
    expect(page.locator("#presentations")).to_have_text("0000003")
    press(page, "Undo lesson")
    expect(page.locator("#sha")).to_have_text(before)
    expect(page.locator(".class-row p")).to_have_text(["<i>o1", "figure 21"])
    guide_says(page, "Is it right?")  # the triangle is back on the slate

    texts = {part: page.inner_text(part) for part in ("#answer", "#time", "#sha")}
    page.reload()
    for part, text in texts.items():
        expect(page.locator(part)).to_have_text(text)
    page.wait_for_function(  # the triangle's base
        "() => pad.getContext('2d').getImageData(130, 0.84 * pad.width, 1, 1).data[0] > 99"
    )
    press(page, "Slide 1")
    press(page, "R2 ")
    press(page, "Refile")
    expect(page.locator(".class-row p")).to_have_text(["<i>o1", "figure 31"])
    press(page, "Remove class")
    expect(page.locator(".class-row p")).to_have_text(["<i>o1"])


def test_a_scenario_is_paused_broken_mended_run_and_looked_back_through(visit, room):
    page = visit(room)
    press(page, "Machine…")
    page.keyboard.press("ArrowDown")
    press(page, "The alphabet on five lamps")
    guide_says(page, "26 slides")
    press(page, "Event")
    guide_says(page, "Paused")
    for _ in range(3):
        press(page, "Kill photocells")
    expect(page.locator("#faults")).to_have_text("Out of order: 300 photocells.")
    guide_says(page, "Paused")
    for _ in range(3):
        press(page, "Undo")
    expect(page.locator("#faults")).to_have_text("Nothing is broken.")

    page.get_by_label("flat").check()
    press(page, "Run")
    guide_says(page, "The operator has finished")
    expect(page.locator("#sha")).to_have_text(marki.run("alphabet").summary["weights_sha256"])
    page.get_by_label("History").fill("30")
    press(page, "Presentation")
    guide_says(page, "as it was after 31 of")
    expect(page.locator("#correction")).to_contain_text("No. 31,")
    expect(page.locator("#repair")).to_be_disabled()

    press(page, "Machine…")
    press(page, "Blank")
    expect(page.get_by_role("dialog")).to_contain_text("is not saved")
    press(page, "Cancel")
    press(page, "To the present")
    guide_says(page, "The operator has finished")


def test_a_page_and_a_folder_are_opened_and_a_full_disk_is_explained(visit, room, png, disk):
    page = visit(room)
    sheet = png(["ring"] * 3, ["cross"] * 3)
    page.locator("#files").set_input_files({"name": "page.png", "mimeType": "", "buffer": sheet})
    for row, name in ((1, "ring"), (2, "cross")):
        page.get_by_label(f"page.png, row {row}: 3 slides").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".class-row p")).to_have_text(["ring3", "cross3"])

    disk.full = True
    press(page, "Save run")
    expect(page.locator("#notice")).to_contain_text("The disk is full. Nothing is lost")
    disk.full = False
    page.locator("#save").dblclick()
    expect(page.locator("#notice")).to_contain_text("Nothing has changed since")
    assert room.seat.console.run_store.runs() == ["your-own-drawings-1"]

    page.locator("#folder").set_input_files(ASSETS / "shapes" / "test")
    guide_says(page, "60 slides")
    drag = {"x": 100, "y": 300, "data": {"items": [], "dragOperationsMask": 1}}
    drag["data"]["files"] = [str(ASSETS / "shapes" / "train" / "triangle" / "01.png")]
    devtools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", drag | {"type": kind})
    guide_says(page, "Is it right?")


def test_the_keyboard_alone_teaches_two_figures_selects_and_replugs(visit, room):
    page = visit(room)

    def type_at(control, *keys):
        page.locator(control).first.focus()
        for key in keys:
            page.keyboard.press(key)

    page.keyboard.press("Tab")
    guide_says(page, "on the stimulus switches")
    type_at("#switches", "Space", "ArrowDown", "ArrowRight", "Space")
    guide_says(page, "Throw the Force switch")
    type_at(".toggle", "Space")
    type_at("#reinforce", "Enter")
    guide_says(page, "It has learnt")
    type_at("#switches", "Space")
    guide_says(page, "Step 5")
    assert room.seat.console.light.flatten().nonzero()[0].tolist() == [21]

    type_at("#knobs", "ArrowRight")
    expect(page.locator("#unit-name")).to_have_text("A-unit 8 to R0")
    type_at("#leads button", "Enter")
    expect(page.locator("#monitor")).to_be_focused()
    type_at("#monitor", "ArrowDown", "ArrowDown", "ArrowRight", "Enter")
    expect(page.locator("#leads button").first).to_have_text("+r2c1")
    type_at("#turn", "End")
    expect(page.locator("#weight")).to_have_text("+11.00 V")


def test_a_kiosk_is_taught_by_touch_with_a_second_finger_on_the_glass(visit, figure, monkeypatch):
    monkeypatch.setattr("marki.console.kiosk._WARNING_S", 300)
    kiosk = Kiosk(Machines(), plan_from("shapes", {}), 600)
    page, console = visit(kiosk, size=(1080, 1920), has_touch=True), kiosk.seat.console
    guide_says(page, "Your turn")
    expect(page.locator("#invitation")).to_be_visible()
    expect(page.locator("#desk")).to_be_hidden()
    assert page.evaluate(FLAWS) == []
    devtools = page.context.new_cdp_session(page)
    resting = on_slate(page, [(60, 60)])[0] | {"id": 9}

    def touch(kind, *points):
        devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    touch("Start", resting)
    for stroke in figure("cross"):
        first, last = (point | {"id": 1} for point in on_slate(page, stroke))
        touch("Start", resting, first)
        touch("Move", resting, last)
        touch("End", last)
    guide_says(page, "Step 2")
    box = page.locator(".lamp").nth(3).bounding_box()
    touch("Start", resting, on_lamp := {"x": box["x"] + 20, "y": box["y"] + 20, "id": 2})
    touch("End", on_lamp)
    touch("End")
    guide_says(page, "teach this as “figure 4”")
    assert len(console.stand.strokes) == 2

    console.touched_s -= 301
    guide_says(page, "is wiped for the next visitor")
    page.touchscreen.tap(300, 30)
    guide_says(page, "Step 3")


def test_a_class_is_invited_draws_pools_and_downloads_on_any_screen(visit, figure, tmp_path):
    machines = Machines()
    room = Classroom(Console(RunStore(tmp_path), machines, Role.TEACHER), machines.blank, 3600)
    teacher = visit(room)
    assert room.teacher_key not in teacher.url + teacher.content()
    expect(teacher.locator("#class-link")).to_contain_text(room.prefix)
    student = visit(teacher.inner_text("#class-link"), size=SCREENS[0])
    student.get_by_label("Your name").fill("<b>me")
    student.keyboard.press("Enter")
    student.get_by_label("Name of R0").fill("<i>x")
    draw(student, figure("cross"))
    press(student, "R0 ")
    press(student, "Reinforce")
    expect(teacher.locator("#students article")).to_contain_text("<b>me")
    expect(teacher.locator("#students .drawings canvas")).to_have_count(1)
    for name in ("Pool the drawings", "File them", "Hand my tray to all"):
        press(teacher, name)

    student.reload()
    expect(student.locator("#tray button")).to_have_count(1)
    press(student, "Take it")
    expect(student.locator("#presentations")).to_have_text("0000000")
    with student.expect_download() as download:
        student.locator("#download").dispatch_event("click")
    assert download.value.suggested_filename == "your-own-drawings.zip"
    for width, height in SCREENS:
        student.set_viewport_size({"width": width, "height": height})
        assert (width, student.evaluate(FLAWS)) == (width, [])
