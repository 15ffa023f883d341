"""Checks against GDAL, PROJ and xarray. `$MARSILEA` names the program to test."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"

Marsilea = Callable[..., subprocess.CompletedProcess[str]]


@pytest.fixture
def marsilea(tmp_path: Path) -> Marsilea:
    """Runs the program in the test's own folder, and checks its exit status."""
    program = Path(os.environ.get("MARSILEA", ROOT / "target/debug/marsilea")).resolve()

    def run(*args: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        ran = subprocess.run(
            [program, *args], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert ran.returncode == status, ran.stderr
        return ran

    return run
