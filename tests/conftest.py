import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def real_data():
    """The folder of real datasets: $ASMPIPE_DATA, or `data` in the checkout."""
    folder = Path(os.environ.get("ASMPIPE_DATA", REPOSITORY / "data")).resolve()
    if not (folder / "imm").is_dir():
        pytest.skip("needs real faces: set ASMPIPE_DATA to the folder that holds imm/ and 300w/")
    return folder
