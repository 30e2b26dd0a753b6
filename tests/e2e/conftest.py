import pytest

from programs import BUILD, ROOT, run, serving


def pytest_addoption(parser):
    parser.addoption(
        "--real-model",
        nargs="?",
        const="",
        metavar="M",
        help="also run the tests that need a real model: M, or else the default one",
    )


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.gguf"
    run(BUILD / "make_tiny_model", path, check=True)
    return path


@pytest.fixture(scope="session")
def server(tiny_model):
    with serving("--model", tiny_model, "--threads", "1") as running:
        yield running


def serve_with_template(model, name):
    template = ROOT / "tests/e2e/templates" / name
    with serving("--model", model, "--threads", "1", "--chat-template", template) as running:
        yield running


@pytest.fixture(scope="session")
def hermes_server(tiny_model):
    yield from serve_with_template(tiny_model, "hermes.jinja")


@pytest.fixture(scope="session")
def llama3_server(tiny_model):
    yield from serve_with_template(tiny_model, "llama3.jinja")


@pytest.fixture(scope="session")
def real_server(pytestconfig):
    model = pytestconfig.getoption("--real-model", default=None)
    if model is None:
        pytest.skip("needs --real-model")
    with serving(*(["--model", model] if model else [])) as running:
        yield running
