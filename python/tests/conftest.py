import json
import pathlib
import subprocess
import sys

import pufkit
import pytest

PUF = pathlib.Path(sys.executable).with_name("puf")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def puf():
    """Runs the command that the package installed, and gives its JSON or its text."""

    def run(line, text=False):
        arguments = [PUF, *line.split(), *([] if text else ["--json"])]
        output = subprocess.run(arguments, capture_output=True, check=True, text=True).stdout
        return output if text else json.loads(output)

    return run


@pytest.fixture(scope="session")
def device():
    return pufkit.Device("arbiter", 32, seed=1)


@pytest.fixture(scope="session")
def challenges():
    return pufkit.random_challenges(32, 3000, seed=2)


@pytest.fixture(scope="session")
def responses(device, challenges):
    return device.eval(challenges)
