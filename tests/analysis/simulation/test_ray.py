import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from analysis.simulation import Population, power
from design import load_design
from solver.errors import InputError

DESIGN = load_design("free_vs_commit", changes={"games": 2})


@pytest.fixture
def cluster():
    """Its address, and an environment in which to join it."""
    pytest.importorskip("ray")
    # Ray's sockets need a shorter path than tmp_path.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        env = {**os.environ, "HOME": folder, "RAY_TMPDIR": folder}
        command = [sys.executable, Path(__file__).with_name("ray_node.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=env, **pipes) as node:
            address = node.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield address, env


def test_ray_gives_the_same_result_as_one_process(cluster):
    address, env = cluster
    people = Population(bias=2, bias_spread=2, group_spread=2, noise_spread=0.3)
    here = power(DESIGN, people, [8], studies=20, seed=3, jobs=1).curve
    options = "--design free_vs_commit --set games=2 --bias 2 --subjects 8 --studies 20 --seed 3"
    command = [sys.executable, "-m", "jrg", "power", *options.split(), "--ray", address, "--json"]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    there = json.loads(done.stdout)["curve"]
    assert there == [pytest.approx(row) for row in json.loads(here.to_json(orient="records"))]


@pytest.mark.parametrize("address", ["local", "", "head", "ray://127.0.0.1:1"])
def test_an_address_that_would_start_a_cluster_or_a_client_is_refused(address):
    with pytest.raises(InputError, match="HOST:PORT"):
        power(DESIGN, Population(), [8], ray_address=address)
