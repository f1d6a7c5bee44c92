"""Fixtures for every test, those beside the skills included."""

import os

import pytest

from benchmarks.reference import REFERENCE_DATA

pytest.register_assert_rewrite("tests.engine_model")

# Tests run side by side, and a numeric library's idle threads would spin on the others' cores.
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def reference_data():
    """Returns the path of a reference set, or skips the test when it is absent."""

    def find(name):
        path = REFERENCE_DATA / name
        if not path.exists():
            pytest.skip(f"the reference set {name} is not in {REFERENCE_DATA}")
        return path

    return find


@pytest.fixture(scope="session", autouse=True)
def no_settings_from_outside(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SKILLRAIL_")]:
            patch.delenv(name)
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # for each pytest that a test starts
        home = tmp_path_factory.mktemp("home")
        patch.setenv("SKILLRAIL_HOME", str(home))
        # Encoding the built-in examples takes 20 s, so all of a run's test processes share them.
        base = tmp_path_factory.getbasetemp()
        vectors = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "embeddings"
        vectors.mkdir(exist_ok=True)
        (home / "embeddings").symlink_to(vectors)
        yield
