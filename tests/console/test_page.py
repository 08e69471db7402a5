"""The page in Chromium, used as a visitor would use it."""

import math

import pytest
from playwright.sync_api import expect, sync_playwright

import marki
from marki.api.plans import plan_from
from marki.common.bundled import ASSETS
from marki.console.console import Console
from marki.console.kiosk import Attendant

expect.set_options(timeout=120_000)  # the first use of a kernel may have to compile it


def ring(height=0.33):
    return [[(0.5 + 0.3 * math.cos(t / 2), 0.5 + height * math.sin(t / 2)) for t in range(14)]]


def cross(top=0.2):
    return [[(0.2, top), (0.8, 0.82)], [(0.8, top), (0.22, 0.8)]]


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser, serve):
    """Open a console's page. It must raise no error, and ask nothing of anywhere else."""
    pages, errors = [], []

    def opened(console, attendant=None, size=(1440, 900), **options):
        address = str(serve(console, attendant).base_url)
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        page.set_default_timeout(120_000)
        page.on("pageerror", errors.append)
        page.on("console", lambda said: "400" in said.text or errors.append(said.text))
        page.on("request", lambda r: r.url.startswith(address) or errors.append(r.url))
        page.goto(address)
        page.wait_for_selector(".toggle")
        pages.append(page)
        return page

    yield opened
    for page in pages:
        page.close()
    assert errors == []


def on_slate(page, stroke):
    box = page.locator("#pad").bounding_box()
    return [
        {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in stroke
    ]


def draw(page, strokes):
    for first, *rest in (on_slate(page, stroke) for stroke in strokes):
        page.mouse.move(**first)
        page.mouse.down()
        for point in rest:
            page.mouse.move(**point)
        page.mouse.up()


def guide(page):
    return expect(page.locator("#guide"))


def test_two_drawings_are_taught_by_hand_recognised_and_kept_through_a_reload(visit, console):
    page = visit(console)
    page.get_by_label("Name of R0").fill("<i>ring")
    page.keyboard.press("Enter")
    for r, strokes, after in ((0, ring(), "Step 4"), (1, cross(), "Now it says")):
        draw(page, strokes)
        guide(page).to_contain_text("Force switch")
        page.get_by_label(f"Force R{r}").click()
        guide(page).to_contain_text("Press Reinforce")
        page.get_by_role("button", name="Reinforce").click()
        guide(page).to_contain_text(after)

    for r, strokes, name in ((0, ring(0.27), "<i>ring"), (1, cross(0.28), "figure 2")):
        page.get_by_role("button", name="Wipe slate").click()
        draw(page, strokes)
        guide(page).to_contain_text(f"It says “{name}”")
        expect(page.locator(".lamp.lit")).to_have_attribute("aria-label", f"R{r} lit")
    expect(page.get_by_label("Name of R0")).to_have_value("<i>ring")
    expect(page.locator("#correction")).to_contain_text("No. 2, “figure 2”")

    texts = {part: page.inner_text(part) for part in ("#answer", "#time", "#correction", "#sha")}
    page.reload()
    for part, text in texts.items():
        expect(page.locator(part)).to_have_text(text, use_inner_text=True)
    expect(page.get_by_label("Name of R0")).to_have_value("<i>ring")
    expect(page.locator("#tray button")).to_have_count(2)
    page.wait_for_function(  # the cross is back on the slate
        "() => pad.getContext('2d').getImageData(161, 174, 1, 1).data[0] > 200"
    )


def test_a_scenario_ends_as_marki_run_does_despite_a_reload_and_a_bad_upload(visit, console):
    page = visit(console)
    page.get_by_label("Choose a machine").select_option(label="alphabet")
    guide(page).to_contain_text("26 slides")
    page.get_by_role("button", name="Epoch").click()
    expect(page.locator("#presentations")).to_have_text("0000026")
    page.get_by_role("button", name="Run", exact=True).click()
    page.reload()
    expect(page.locator("#run")).to_have_text("Pause")

    torn = {"name": "torn.png", "mimeType": "image/png", "buffer": b"\x89PNG but no more"}
    page.locator("#files").set_input_files(torn)
    expect(page.get_by_role("alert")).to_contain_text("Cannot read torn.png")
    expect(page.locator("#run")).to_have_text("Pause")

    page.get_by_label("flat").check()
    guide(page).to_contain_text("The operator has finished")
    expect(page.locator("#sha")).to_have_text(marki.run("alphabet").summary["weights_sha256"])

    page.get_by_label("History").fill("30")
    guide(page).to_contain_text("as it was after 30 of")
    expect(page.locator("#correction")).to_contain_text("No. 30,")


def test_a_folder_and_a_dropped_picture(visit, console):
    page = visit(console)
    page.locator("#folder").set_input_files(ASSETS / "shapes" / "test")
    guide(page).to_contain_text("60 slides")
    page.get_by_label("flat").check()
    page.get_by_role("button", name="Run", exact=True).click()
    guide(page).to_contain_text("finished")

    drag = {"x": 100, "y": 300, "data": {"items": [], "dragOperationsMask": 1}}
    drag["data"]["files"] = [str(ASSETS / "shapes" / "train" / "triangle" / "01.png")]
    devtools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", drag | {"type": kind})
    guide(page).to_contain_text("It says “triangle”")


def test_the_keyboard_alone_teaches_selects_and_replugs_at_tablet_width(visit, console):
    page = visit(console, size=(768, 1024))
    assert page.evaluate("document.documentElement.scrollWidth") == 768

    def press(control, *keys):
        page.locator(control).first.focus()
        for key in keys:
            page.keyboard.press(key)

    press("#switches", "Space", "ArrowDown", "ArrowRight", "Space")
    guide(page).to_contain_text("Step 2")
    press(".toggle", "Space")
    press("#reinforce", "Enter")
    guide(page).to_contain_text("It has learnt")
    assert console.light.flatten().nonzero()[0].tolist() == [0, 21]

    press("#knobs", "ArrowRight")
    expect(page.locator("#unit-name")).to_have_text("A-unit 8 to R0")
    press("#leads button", "Enter", "ArrowDown", "ArrowDown", "ArrowRight", "Enter")
    expect(page.locator("#leads button").first).to_have_text("+r2c1")
    press("#turn", "End")
    expect(page.locator("#weight")).to_have_text("+11.00 V")


def test_a_finger_on_the_kiosk_ends_the_demonstration(visit):
    console = Console(None)
    attendant = Attendant(console, plan_from("shapes", {}), 600)
    page = visit(console, attendant, size=(1920, 1080), has_touch=True)
    guide(page).to_contain_text("Your turn")
    for hidden in ("#save", "#desk"):
        expect(page.locator(hidden)).to_be_hidden()

    devtools = page.context.new_cdp_session(page)
    first, *rest = on_slate(page, *ring())
    for kind, points in (("Start", [first]), *(("Move", [point]) for point in rest), ("End", [])):
        devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    guide(page).to_contain_text("Step 2")
    expect(page.locator("#tray button")).to_have_count(0)
    page.get_by_role("button", name="Start over").tap()
    guide(page).to_contain_text("Step 1")
