"""Settings for every test, the examples in docstrings and docs included."""

import os

import pytest
from hypothesis import HealthCheck, settings

os.environ["MPLBACKEND"] = "Agg"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _scratch_folder_for_examples(request):
    """Examples save files and pictures, so each runs in a folder of its own."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        (folder / "img").mkdir()
        request.getfixturevalue("monkeypatch").chdir(folder)
