"""Uses the playground in headless Chromium, on a server whose model has random weights.

The other page that Maskwright makes, the report of `conform`, is tested here too.
"""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from programs import BUILD, ROOT, maskwright, run, serving

MARKUP = "<img src=x onerror=alert(1)><b>"
LAPTOP = {"width": 1280, "height": 800}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def model_flags(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.gguf"
    run(BUILD / "make_tiny_model", path, check=True)
    template = ROOT / "tests/e2e/templates/hermes.jinja"
    return ["--model", path, "--threads", "1", "--chat-template", template]


@pytest.fixture(scope="module")
def server(model_flags):
    with serving(*model_flags) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def blank_page(browser):
    """The test fails if a script throws, breaks the security policy or asks another host."""
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport=LAPTOP, permissions=permissions) as context:
        page = context.new_page()
        errors, hosts = [], set()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
        yield page
    # Chromium logs each refusal of the server's.
    assert [error for error in errors if not error.startswith("Failed to load resource")] == []
    assert len(hosts) == 1


@pytest.fixture
def page(blank_page, server):
    blank_page.goto(server.url)
    expect(blank_page.locator("#verdict .badge")).to_have_text("exact")
    return blank_page


def enter(page, kind, source):
    """Types a constraint, and waits for the server's verdict on it."""
    page.get_by_role("radio", name=kind).check()
    page.fill("#text", "")
    with page.expect_request_finished(lambda request: request.url.endswith("/check")):
        page.fill("#source", source)


def generate(page):
    """Returns the output's text."""
    page.click("#run")
    expect(page.locator("#outcome")).to_contain_text("finish_reason")
    return "".join(page.locator("#output .token:not(.control)").all_text_contents())


def marks_in(page, field):
    return page.locator(f".editor:has(#{field}) mark")


def test_every_example_compiles_has_a_rejected_text_and_runs(page):
    options = page.locator("#examples option:not([hidden])").all_text_contents()
    assert len(options) >= 4
    for label in options:
        page.select_option("#examples", label=label)
        expect(page.locator("#judgement .rejected").first).to_be_visible()
        expect(marks_in(page, "text")).to_have_count(1)
        verdict = "narrowed" if "mistakes" in label else "exact"
        expect(page.locator("#verdict .badge")).to_have_text(verdict)
        expect(page.locator(".shortest code").first).not_to_be_empty()
        page.fill("#max-tokens", "120")
        assert generate(page)


BAD_TOOL = {"name": "f", "parameters": {"properties": {"a": {"type": "strng"}}, "required": ["a"]}}


@pytest.mark.parametrize(
    ("kind", "source", "line", "marked"),
    [
        (
            "Schema",
            '{"properties": {"é": {},\n"a/b": {"anyOf": [{}, {"type": 1}]}}}',
            2,
            '"type": 1',
        ),
        ("Schema", '{"type": "string",\n "title": "é\U0001f30a" ; }', 2, ";"),
        ("Regex", "\U0001f30aa)b", 1, ")"),
        ("Grammar", 'root ::= a\na ::= "\U0001f30a" missing', 2, "missing"),
        (
            "Tools",
            f'[\n{{"type": "function", "function": {json.dumps(BAD_TOOL)}}}]',
            2,
            '"type": "strng"',
        ),
        ("Tools", '[{"type": "function", "function":\n\n{"name": 5}}]', 3, '"name": 5'),
    ],
    ids=range(6),
)
def test_an_error_is_marked_at_its_place(page, kind, source, line, marked):
    enter(page, kind, source)
    expect(page.locator("#verdict .badge")).to_have_text("refused")
    expect(marks_in(page, "source")).to_have_text([marked])
    expect(page.locator("#run")).to_be_disabled()
    page.get_by_role("button", name=f"Line {line}").click()
    selected = "field => field.value.slice(field.selectionStart, field.selectionEnd)"
    assert page.locator("#source").evaluate(selected) == marked


def test_a_link_scrolls_to_its_line_and_the_marks_scroll_with_the_text(page):
    enter(page, "Grammar", "# A comment.\n" * 100 + "root ::= missing")
    page.locator("#source").press("Control+Home")
    expect(marks_in(page, "source")).not_to_be_in_viewport()
    page.get_by_role("button", name="Line 101").click()
    expect(marks_in(page, "source")).to_be_in_viewport()
    assert page.locator("#source").evaluate("field => field.scrollTop") == 0


def test_a_warning_is_marked_and_the_shortest_output_shown(page):
    enter(page, "Schema", '{"const": "only", "minlength": 1}')
    expect(page.locator(".remark")).to_contain_text("did you mean 'minLength'?")
    expect(marks_in(page, "source")).to_have_text(['"minlength": 1'])
    expect(page.locator(".shortest code")).to_have_text('"only"')


@pytest.mark.parametrize("kind", ["Schema", "Tools"])
def test_a_refused_schema_has_its_typos_marked_too(page, kind):
    schema = BAD_TOOL["parameters"] | {"minproperties": 1}
    tools = [{"type": "function", "function": {"name": "f", "parameters": schema}}]
    enter(page, kind, json.dumps(schema if kind == "Schema" else tools))
    expect(page.locator("#verdict .badge")).to_have_text("refused")
    expect(page.locator(".remark.warning")).to_contain_text("did you mean 'minProperties'?")
    expect(marks_in(page, "source")).to_have_text(['"type": "strng"', '"minproperties": 1'])


def test_an_earlier_judgement_goes_when_a_check_fails(page):
    expect(marks_in(page, "text")).to_have_count(1)
    page.route("**/check", lambda route: route.fulfill(status=429))
    page.fill("#source", "{}")
    expect(page.locator("#verdict")).to_contain_text("429")
    expect(page.locator("#judgement")).to_be_empty()
    expect(marks_in(page, "text")).to_have_count(0)


def test_a_pasted_text_is_marked_where_it_stops_fitting(page):
    enter(page, "Regex", "[é\U0001f30a]+")
    page.fill("#text", "é\U0001f30aèé")
    expect(page.locator("#judgement")).to_contain_text("rejected")
    expect(marks_in(page, "text")).to_have_text(["è"])
    page.fill("#text", "é")
    expect(page.locator("#judgement")).to_contain_text("accepted")
    page.fill("#text", "é" * 40_000)
    expect(page.locator("#judgement")).to_contain_text("may have at most")
    expect(page.locator("#verdict .badge")).to_have_text("exact")


def test_each_token_shows_its_source_and_what_was_preferred(page):
    enter(page, "Regex", "[01] is the answer: \U0001f30a([a-y]{900}|z)")
    page.fill("#max-tokens", "40")
    assert generate(page)[1:].startswith(" is the answer: \U0001f30a")
    for source in ("sampled", "forced", "steered"):
        count = page.locator(f"#output .{source}").count()
        assert count > 0, source
        expect(page.locator(f"#count-{source}")).to_have_text(str(count))
    overruled = page.locator("#output .preferred")
    expect(page.locator("#count-overruled")).to_have_text(str(overruled.count()))
    assert "The model preferred" in overruled.first.get_attribute("title")
    expect(page.locator("#outcome")).to_contain_text("the budget changed the output")


def test_tokens_stream_and_stop_closes_the_request(page):
    enter(page, "Regex", "[01]{5000}")
    page.fill("#max-tokens", "8000")
    # A click from outside could come too late for so quick a model.
    stop_at_first_token = """output => new MutationObserver(() => {
        if (output.firstChild) document.getElementById("stop").click();
    }).observe(output, {childList: true})"""
    page.locator("#output").evaluate(stop_at_first_token)
    with page.expect_event("requestfailed", lambda request: "/chat/" in request.url):
        page.click("#run")
    expect(page.locator("#outcome")).to_have_text("Stopped.")
    assert 0 < page.locator("#output .token").count() < 5000


def test_a_budget_that_is_too_small_shows_the_servers_error(page):
    page.fill("#max-tokens", "2")
    page.locator("#prompt").press("Control+Enter")
    expect(page.locator("#outcome")).to_contain_text("needs at least")


def test_markup_stays_text(page):
    enter(page, "Schema", json.dumps({"const": MARKUP, "format": MARKUP}))
    page.fill("#text", MARKUP)
    page.fill("#prompt", MARKUP)
    expect(page.locator(".shortest code")).to_have_text(json.dumps(MARKUP))
    assert json.loads(generate(page)) == MARKUP
    expect(page.locator("#snippet")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)


def test_a_tab_keeps_what_was_typed_in_it(page):
    enter(page, "Regex", "mine")
    page.get_by_role("radio", name="Schema").check()
    expect(page.locator("#source")).not_to_have_value("mine")
    page.get_by_role("radio", name="Regex").check()
    expect(page.locator("#source")).to_have_value("mine")


def run_copied(page, language, **environment):
    page.get_by_role("radio", name=language).check()
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    program = page.evaluate("navigator.clipboard.readText()")
    command = ["bash" if language == "curl" else sys.executable, "-c", program]
    printed = subprocess.check_output(command, text=True, env=os.environ | environment)
    if language == "curl":
        return json.loads(printed)["choices"][0]["message"]["content"]
    return printed.removesuffix("\n")


@pytest.mark.parametrize("language", ["curl", "Python"])
def test_the_copied_request_runs_with_awkward_text_intact(page, language):
    value = r'{"b": "it\u0027s $HOME\/ true \ud83c\udf0a", "2": [9007199254740993, true, null]}'
    enter(page, "Schema", f'{{"const": {value}}}')
    page.fill("#prompt", "'$(exit)' \"\\\n`a`")
    assert json.loads(run_copied(page, language)) == json.loads(value)
    enter(page, "Grammar", 'root ::= "\'" b\nb ::= "\\\\"')
    assert run_copied(page, language) == "'\\"


def test_it_asks_for_the_key_and_keeps_it_out_of_what_is_copied(blank_page, model_flags):
    page = blank_page
    with serving(*model_flags, "--api-key", "sesame") as server:
        page.goto(server.url)
        for wrong in ("wrong", "é\U0001f30a"):
            page.fill("#key", wrong)
            page.locator("#key").press("Enter")
            expect(page.locator("#key-problem")).to_contain_text("not this server's key")
        page.fill("#key", "sesame")
        page.locator("#key").press("Enter")
        expect(page.locator("#key-form")).to_be_hidden()
        enter(page, "Regex", "open")
        assert generate(page) == "open"
        for language in ("curl", "Python"):
            assert run_copied(page, language, MASKWRIGHT_API_KEY="sesame") == "open"
            expect(page.locator("body")).not_to_contain_text("sesame")


def test_it_waits_for_a_server_that_has_gone_and_comes_back(blank_page, model_flags):
    page = blank_page
    with serving(*model_flags) as server:
        page.goto(server.url)
        expect(page.locator("#verdict .badge")).to_have_text("exact")
    page.fill("#source", "false")
    expect(page.locator("#model")).to_contain_text("cannot be reached")
    with serving(*model_flags, port=server.url.rpartition(":")[2]):
        expect(page.locator("#verdict .badge")).to_have_text("refused")


@pytest.mark.parametrize("width", [320, 390, 1280])
def test_nothing_is_wider_than_the_window(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    enter(page, "Regex", "a" * 200)
    assert generate(page) == "a" * 200
    assert page.locator("html").evaluate("root => root.scrollWidth") == width


@pytest.mark.parametrize("width", [320, 390, 1280])
def test_the_report_of_conform_fits_the_window(browser, tmp_path, width):
    cases = {
        "unjudged.json": '{"type": "string", "pattern": "^(?!a)[ab]$"}',
        "narrowed.json": '{"type": "string", "format": "regex"}',
        "warned" * 30 + ".json": '{"type": "string", "minlength": 1}',
        "refused.gbnf": f'root ::= "{"a " * 50}" missing',
    }
    for name, text in cases.items():
        (tmp_path / name).write_text(text)
    maskwright("conform", ".", "--report", "report.html", cwd=tmp_path)
    with browser.new_context(viewport={"width": width, "height": 800}) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert page.locator("html").evaluate("root => root.scrollWidth") == width
        expect(page.locator("dt:text-is('At') + dd pre")).to_have_css("white-space", "pre")
        headings = page.locator("h2").all_text_contents()
        assert headings[2:7] == ["Failures", "Unjudged", "Narrowed", "Warned", "Timings"]
