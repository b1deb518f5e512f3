import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher

from inducta.cli import main
from inducta.parallel import collect_rarely, workers

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis also draws from the constants in whatever modules have been loaded, so that its examples would
# change with the order of the tests. It has no setting for that.
providers.is_local_module_file = lambda path: False

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

# CI runs these on the oldest versions of the libraries too. Between them they use each library.
CORE = (
    "tests/tables/",
    "tests/trials/test_read_trials.py",
    "tests/trials/test_responses_and_rewards.py",
    "tests/trials/test_trial_exports.py",
    "tests/learning/test_lanes.py",
    "tests/analysis/test_designs.py",
    "tests/fitting/test_commands.py::test_fit_then_compare",
    "tests/fitting/test_population_questions.py::test_a_table_of_people",
    "tests/experiment/test_server.py::test_a_stopped_server",
    "tests/beliefs/test_observers.py",
    "tests/beliefs/test_rule.py",
    "tests/perception/test_magnet.py",
    "tests/coincidences/test_dates.py",
    "tests/characters/test_images.py",
    "tests/test_progress.py",
    "tests/test_released.py::test_the_",
)


def pytest_ignore_collect(collection_path, config):
    """Spare `pytest -m core` the importing of every other test."""
    if config.option.markexpr == "core" and collection_path.match("test_*.py"):
        name = collection_path.relative_to(config.rootpath).as_posix()
        return None if name.startswith(tuple(each.partition("::")[0] for each in CORE)) else True
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(CORE):
            item.add_marker("core")


def pytest_configure():
    collect_rarely()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, because tests wait: for a page, or for another worker's compiler."""
    return workers(None) + 2


@pytest.fixture(scope="session", autouse=True)
def compile_each_function_once(tmp_path_factory):
    """A worker that needs what another is compiling waits, and then finds it in Numba's cache."""
    locks, compile_now = tmp_path_factory.getbasetemp().parent, Dispatcher.compile

    def compile_in_turn(dispatcher, signature):
        if dispatcher.stats.cache_path is None:
            return compile_now(dispatcher, signature)
        lock = locks / f"{dispatcher.__module__}.{dispatcher.__qualname__}.lock"
        with global_compiler_lock, FileLock(lock, is_singleton=True):
            return compile_now(dispatcher, signature)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Dispatcher, "compile", compile_in_turn)
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, which is also where `inducta.datasets` looks."""
    if not SHARED.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INDUCTA_DATA", str(SHARED))
        yield SHARED


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, driven by Playwright."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def cli(capsys):
    """Run the `inducta` command in this process; gives its `status`, `out` and `err`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        code = ending.value.code
        if isinstance(code, str):
            return SimpleNamespace(status=1, out=out, err=err + code)
        return SimpleNamespace(status=code or 0, out=out, err=err)

    return run
