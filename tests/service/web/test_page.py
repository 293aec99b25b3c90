"""The web page in Chromium, used as a person would use it."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from models.translator import Direction
from tests.service.fakes import write_fake_model
from tests.service.support import Server

ONLY_LOOPBACK = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=120_000)  # a model's first use compiles its kernels


@pytest.fixture(scope="module")  # Playwright runs an event loop, which must be gone before other modules start theirs
def tab(program):
    chromium = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", *ONLY_LOOPBACK])
        yield browser.new_page()
        browser.close()


@pytest.fixture
def visit(tab):
    """Opens a server's page. A script's error, a breach of the policy or a call to another host fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "responded with a status" in message.text or faults.append(message.text),
        "request": lambda request: "//127.0.0.1:" in request.url or faults.append(request.url),
    }

    def open_page(server, fragment="", width=1200):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(f"{server.url}/{fragment}")
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.unroute_all()
    tab.goto("about:blank")
    assert not faults


@pytest.fixture(scope="module")
def locked_server(tmp_path_factory):
    """It has a key, and models that upper-case."""
    folder = tmp_path_factory.mktemp("models")
    write_fake_model(folder / "other", signature="ALORS", languages=[Direction("en", "fr"), Direction("en", "de")])
    options = ["--models", folder, "--api-keys", "sesame", "--max-characters", 5000]
    server = Server(tmp_path_factory.mktemp("server"), *options, fake=True)
    yield server
    server.stop()


@pytest.fixture
def unlocked(visit, locked_server):
    page = visit(locked_server)
    expect(page.get_by_role("alert")).to_have_text("This server needs an API key.")
    page.keyboard.type("sesame\n")
    expect(page.get_by_label("API key")).to_be_hidden()
    yield page
    page.evaluate("sessionStorage.clear()")


def control(page, role, name):
    return page.get_by_role(role, name=name, exact=True)


def output(page):
    return control(page, "region", "Translation")


def write(page, text):
    page.get_by_label("Text to translate").fill(text)


def test_translating_choosing_an_alternative_and_swapping_by_keyboard(visit, server):
    page = visit(server)
    expect(control(page, "combobox", "To")).to_have_value("fr")
    for _ in range(7):  # the tabs, the link, two languages with their swap, the model, the text
        page.keyboard.press("Tab")
    page.keyboard.type("The red house is big.")
    expect(output(page)).to_have_text(re.compile(r"La maison rouge est .*\."))
    second = control(page, "list", "Alternatives").get_by_role("button").nth(1)
    second.press("Enter")
    chosen = second.locator(".text").text_content()
    assert output(page).text_content() == chosen
    page.get_by_role("button", name="Swap").press("Enter")
    expect(page.get_by_label("Text to translate")).to_have_value(chosen)
    expect(output(page)).to_contain_text("house")
    write(page, "")
    expect(output(page)).to_be_empty()


def test_the_heat_map_is_darkest_where_words_match(visit, server):
    page = visit(server)
    write(page, "Thank you. The European economy is growing.")
    page.get_by_label("Sentence to align").select_option(index=1)
    cells = page.locator("#heat-map tr", has_text="européenne").locator("td")
    reds = cells.evaluate_all("cells => cells.map(cell => getComputedStyle(cell).backgroundColor.split(' ')[1])")
    darkest = min(range(len(reds)), key=lambda column: float(reds[column]))
    assert page.locator("#heat-map th[scope=col]").all_text_contents()[darkest] == "European"


def test_detection_and_warnings(visit, server):
    page = visit(server)
    control(page, "combobox", "From").select_option("Detect")
    expect(page.get_by_role("button", name="Swap")).to_be_disabled()
    write(page, "The children are playing in the garden.")
    expect(page.get_by_text("English detected")).to_be_visible()
    expect(page.get_by_role("button", name="Swap")).to_be_enabled()
    write(page, "Die Kinder spielen heute Nachmittag im großen Garten.")
    expect(control(page, "list", "Warnings")).to_contain_text("seems to be in 'de'")


def test_rescoring_and_bleu_by_arrow_keys(visit, server):
    page = visit(server)
    expect(control(page, "combobox", "To")).to_have_value("fr")
    control(page, "tab", "Translate").press("ArrowRight")
    control(page, "textbox", "Sentence").press("Enter")
    best = page.locator("#ranking td").first
    expect(best).to_have_text("Le chat dort sur le canapé.")
    page.get_by_label("Candidates").fill(f"Le chat dort sur le canapé. ||| -90\n\n{MARKUP} ||| -1\n")
    control(page, "button", "Rank them").click()
    expect(best).to_have_text(MARKUP)

    control(page, "tab", "Rescore").press("ArrowRight")
    page.get_by_label("Translations, one").fill("the cat sat on the mat\n")
    control(page, "button", "Score them").click()
    expect(page.get_by_role("alert")).to_contain_text("translations have 1, references 2")
    page.get_by_label("References").fill("THE CAT SAT ON THE RUG")
    page.get_by_label("Ignore case").check()
    control(page, "button", "Score them").click()
    expect(page.locator("#report strong")).to_have_text(f"{100 * (5 / 6 * 4 / 5 * 3 / 4 * 2 / 3) ** 0.25:.1f}")


def test_the_mouth_plays_and_is_more_open_for_a_vowel_than_for_a_b(visit, server):
    page = visit(server, "#lips")
    page.get_by_label("English words").fill("by 2")
    expect(page.get_by_label("Phonemes")).to_have_value("B AY · T UW")
    control(page, "button", "Say it").click()
    expect(page.get_by_label("Frame")).to_have_attribute("max", "23")
    expect(page.get_by_label("Frame")).to_have_value("23")

    def opening(frame, phoneme):
        page.get_by_label("Frame").fill(str(frame))
        assert page.locator("#phoneme").text_content() == phoneme
        return page.locator("#mouth .inside").bounding_box()["height"]

    assert opening(9, "AY") > 1.5 * opening(6, "B")


def test_nothing_overflows_a_phone_and_markup_stays_text(visit, server):
    page = visit(server, width=320)
    write(page, f"The committee said {MARKUP} that https://example.org/{'long' * 30} would not be ready before June.")
    expect(output(page)).to_contain_text(MARKUP)
    expect(control(page, "region", "Heat map")).to_be_visible()
    assert page.locator("main img").count() == 0
    for name in ("Translate", "Rescore", "BLEU", "Lips"):
        control(page, "tab", name).click()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, name


def test_the_policy_allows_only_this_servers_files(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "require-trusted-types-for 'script'" in policy and "unsafe" not in policy
    assert client.get("/web/absent.js").status_code == client.get("/web/..%2Fapp.py").status_code == 404


def test_models_languages_and_a_wrong_key(unlocked):
    page = unlocked
    write(page, "The cat sleeps")
    expect(output(page)).to_have_text("THE CAT SLEEPS")
    control(page, "combobox", "Model").select_option("other")
    expect(output(page)).to_contain_text("ALORS")
    control(page, "combobox", "From").select_option("French")  # which turns the pair round, and keeps the text
    expect(control(page, "combobox", "To")).to_have_value("en")
    expect(control(page, "combobox", "Model").locator("option")).to_have_text(["Automatic", "en-fr (attention)"])
    expect(page.get_by_label("Text to translate")).to_have_value("The cat sleeps")
    control(page, "button", "Change key").click()
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert").first).to_have_text("The server does not know this API key.")


def test_typing_on_cancels_the_request_before(unlocked):
    page = unlocked
    page.route("**/v1/translate", lambda route: "slow" in route.request.post_data or route.continue_())
    with page.expect_request("**/v1/translate"):
        write(page, "A slow one")
    with page.expect_event("requestfailed"):
        write(page, "A quick one")
    expect(output(page)).to_have_text("A QUICK ONE")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_long_text_comes_whole_and_a_refused_one_leaves_no_stale_translation(unlocked):
    page = unlocked
    text = "".join(f"  - The dog number {number} runs.\n" for number in range(120))
    write(page, text)
    expect(control(page, "button", "Copy")).to_be_visible()
    assert output(page).text_content() == text.upper()
    write(page, "word " * 1100)
    expect(page.get_by_role("alert")).to_contain_text("max_characters")
    expect(output(page)).to_be_empty()


def test_a_file(unlocked):
    page = unlocked
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Translate a file").click()
    chooser.value.set_files({"name": "<b>é.txt", "mimeType": "text/plain", "buffer": "\ufeffA café.\r\n".encode()})
    with page.expect_download() as download:
        control(page, "link", "<b>é_fr.txt").click()
    assert download.value.path().read_bytes() == "\ufeffA CAFÉ.\r\n".encode()


def test_a_file_shows_its_progress_and_a_cut_answer_is_no_result(unlocked):
    page = unlocked
    progress, waiting = page.get_by_label("Progress of the file"), []
    page.route("**/v1/translate/file/stream", lambda route: waiting.append(route))
    with page.expect_request("**/v1/translate/file/stream"):
        page.locator("#file").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"A cat."})
    expect(progress).to_be_visible()
    waiting[0].fulfill(body='{"done": 1, "total": 4}\n')
    expect(page.get_by_role("alert")).to_have_text("The translation stopped before its end.")
    expect(progress).to_have_attribute("value", "0.25")
    expect(progress).to_be_hidden()
