"""For one seed, Python gives what the command gives."""

import pathlib
import re
import subprocess

import numpy as np
import pufkit
import pytest
from conftest import PUF

LONG = "--time-limit 100000"


def timeless(report):
    if isinstance(report, dict):
        return {key: timeless(value) for key, value in report.items() if "seconds" not in key}
    return [timeless(item) for item in report] if isinstance(report, list) else report


def test_simulate(puf):
    puf("simulate --design ipuf:1,2 --crps 2k --uniformity 0.4 --reliability 0.9 --seed 3 -o a.npz --weights a.json")
    settings = {"seed": 3, "uniformity": 0.4, "reliability": 0.9}
    crps, stored = pufkit.simulate("ipuf:1,2", 2000, **settings), dict(np.load("a.npz"))
    assert np.array_equal(crps.challenges, stored["challenges"])
    assert np.array_equal(crps.challenges, pufkit.random_challenges(64, 2000, seed=3))
    assert np.array_equal(crps.responses, stored["information"].ravel())
    assert pufkit.Device("ipuf:1,2", **settings).model == pufkit.Model.load("a.json")


def test_attack_predict_score_and_inspect(puf):
    puf("simulate --design xor:2 --stages 32 --crps 8k --noise 0.05 -o a.npz")
    expected = timeless(puf(f"attack a.npz --seed 5 -o a.json {LONG}"))
    crps = pufkit.read("a.npz")
    for data in ["a.npz"], [crps], [crps.challenges, crps.responses]:
        result = pufkit.attack(*data, seed=5, time_limit=100_000)
        assert timeless(result.to_dict()) == expected
        assert result.model == pufkit.Model.load("a.json")
    assert (result.model(crps.challenges) == -1).tolist() == puf("predict a.json a.npz")["responses"]
    assert pufkit.score(result.model, "a.npz").to_dict() == puf("score a.json a.npz")
    assert pufkit.inspect("a.npz").to_dict() == puf("inspect a.npz")


def test_campaign(puf):
    options = "--design xor:2 --stages 32 --crps 4k --devices 3 --temperatures 25,85 --repeats 3 --noise 0.05"
    puf(f"simulate {options} -o boards/{{device}}/{{condition}}.crp")
    expected, found = puf("metrics boards"), pufkit.measure(pathlib.Path("boards"))
    assert found.to_dict() == expected
    assert f"{found}\n" == puf("metrics boards", text=True)

    boards = pufkit.simulate_campaign("xor:2", 4000, stages=32, devices=3, temperatures=[25, 85], repeats=3, noise=0.05)
    for key in "uniformity", "reliability", "uniqueness", "conditions":
        assert pufkit.measure(boards)[key] == expected[key]
    assert np.array_equal(pufkit.read("boards", device=1, condition="85C").counts(), boards[3].counts())


def test_audit(puf):
    puf("simulate --design arbiter --stages 32 --crps 4k --devices 2 -o b.crp")
    expected = puf(f"audit b-0.crp b-1.crp --seed 2 {LONG}")
    found = pufkit.audit(["b-0.crp", "b-1.crp"], seed=2, time_limit=100_000)
    assert timeless({**found.to_dict(), "page": "puf-audit.html"}) == timeless(expected)


def test_designs_challenges_and_sensitivity(puf):
    assert pufkit.list_designs().to_dict() == puf("design list")
    assert f"{pufkit.show_design('mpuf:2')}\n" == puf("design show mpuf:2", text=True)
    assert pufkit.sensitivity("xor:2", crps=500, seed=4).to_dict() == puf(
        "sensitivity --design xor:2 --crps 500 --seed 4"
    )
    puf("challenges --design xor:8 --crps 20k --seed 6 -o ask.npz")
    assert np.array_equal(pufkit.chosen_challenges("xor:8", 20_000, seed=6), dict(np.load("ask.npz"))["challenges"])


def test_sbox(puf):
    puf("sbox build --key 0x25 -o network")
    network = pufkit.sbox.build(0x25)
    assert network.faults(counterexample=True).to_dict() == puf("sbox faults network --counterexample")
    assert network([0x25, 0x24]).tolist() == [0x63, 0x7C]
    assert pufkit.sbox.attack("table", "dfa", seed=7).to_dict() == puf(
        "sbox attack --target table --attack dfa --seed 7"
    )


def test_each_option_for_reading_is_a_keyword(puf):
    flags = re.findall(r"^ +--([a-z-]+)", puf("attack --help", text=True).split("One part of")[1], re.MULTILINE)
    names = {flag.replace("-", "_") for flag in flags}
    names = names - {"challenges", "responses"} | {"challenges_file", "responses_file"}
    assert names == set(pufkit.options.Selection.__annotations__)


@pytest.mark.parametrize(
    "call, keywords",
    [
        (pufkit.attack, pufkit.options.Attacking),
        (pufkit.audit, pufkit.options.Auditing),
        (pufkit.measure, pufkit.options.Measuring),
        (pufkit.inspect, pufkit.options.Selection),
        (pufkit.read, pufkit.options.Selection),
        (pufkit.Device, pufkit.options.Silicon),
    ],
)
def test_each_keyword_is_taken_and_no_other(call, keywords):
    data = "xor:2" if call is pufkit.Device else pufkit.simulate("arbiter", 1000, stages=8)
    call(data, **dict.fromkeys(keywords.__annotations__))
    with pytest.raises(TypeError, match="noisiness"):
        call(data, noisiness=1)


def test_the_command_fails_as_a_program_does():
    failed = subprocess.run([PUF, "inspect", "absent.csv"], check=False, capture_output=True, text=True)
    assert (failed.returncode, failed.stderr[:18]) == (1, "error: absent.csv:")


def test_a_batch_job_starts_the_command_and_not_the_interpreter(puf):
    puf("study submit puf-causes -o results --dry-run")
    assert any(str(PUF) in file.read_text() for file in pathlib.Path("results").glob("slurm/*.sh"))
