import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real tables, which are not part of the repository."""
    folder = os.environ.get("GERMANE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set GERMANE_DATA to the folder of real tables")
    return Path(folder).resolve()
