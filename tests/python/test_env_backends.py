"""The other tests of the environments again, on each other instruction set of this CPU."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import tilefall

OTHERS = sorted({"portable", "sse4.2", "avx2", "avx512", "neon"} - {tilefall.backend()})
TESTS = sorted(set(Path(__file__).parent.glob("test_env_*.py")) - {Path(__file__)})


@pytest.mark.parametrize("backend", OTHERS)
def test_the_environments_on(backend):
    def python(*arguments):
        # A process chooses its backend once.
        variables = os.environ | {"TILEFALL_SIMD": backend}
        return subprocess.run(
            [sys.executable, *arguments], env=variables, capture_output=True, text=True
        )

    if python("-c", "import tilefall; print(tilefall.backend())").stdout.strip() != backend:
        pytest.skip(f"this CPU has no {backend}")
    result = python("-m", "pytest", "-qx", "-p", "no:cacheprovider", *TESTS)
    assert result.returncode == 0, result.stdout
