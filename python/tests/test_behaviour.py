"""Threads, Ctrl-C, pickles, errors and display."""

import copy
import doctest
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pufkit
import pytest


@pytest.fixture(scope="module")
def hard():
    """CRPs of which nothing can be learned, so that a search with no limit goes on."""
    return pufkit.simulate("xor:40", 200_000)


class Interrupter:
    """A standard error that sends Ctrl-C, from another thread, once a call has shown progress."""

    def __init__(self):
        self.text = ""

    def write(self, text):
        is_first, self.text = not self.text, self.text + text
        if is_first:
            threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT)).start()

    def flush(self):
        pass


@pytest.mark.parametrize("job", [pufkit.attack, pufkit.audit])
def test_a_long_call_shows_progress_lets_threads_run_and_stops_on_ctrl_c(hard, job, monkeypatch):
    # A test that runs in the background has inherited a deaf ear.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr("sys.stderr", terminal := Interrupter())
    try:
        with pytest.raises(KeyboardInterrupt):
            job(hard, design="xor:40", time_limit=None, progress=True)
    finally:
        signal.signal(signal.SIGINT, before)
    assert terminal.text.startswith(f"\r{job.__name__}ing, ")
    assert terminal.text.endswith(" \r")


def test_running_out_of_time_is_a_result(hard):
    assert pufkit.attack(hard, time_limit=0).verdict != "modelled"


def learn(seed):
    return pufkit.attack(pufkit.simulate("xor:2", 20_000, seed=seed), design="xor:2", time_limit=None)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_and_any_number_of_threads_give_the_same_model():
    here = learn(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        there = pool.apply(learn, [1])
    assert (there.model, there.accuracy) == (here.model, here.accuracy)
    try:
        pufkit.set_threads(3)
        assert learn(1).model == here.model
    finally:
        pufkit.set_threads(None)


def pickled(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("method", ["lr", "lmn", "mlp"])
def test_a_model_pickles_with_its_values(challenges, responses, method):
    model = pufkit.fit(challenges, responses == -1, "arbiter", None, method=method, stop_at=0.8)
    assert pickled(model) == model
    assert np.mean(pickled(model)(challenges) == (responses == -1)) > 0.75


def test_a_report_pickles(challenges, responses):
    result = pufkit.attack(challenges, responses == -1, "arbiter", None)
    for other in pickled(result), copy.deepcopy(result):
        assert (str(other), other.to_dict(), other.model) == (str(result), result.to_dict(), result.model)
        assert np.array_equal(other.model(challenges), result.model(challenges))


@pytest.mark.parametrize(
    "settings",
    [
        {"design": "xor:2", "stages": 65, "noise": 0.3, "repeats": 4, "chains": True},
        {"design": "optical:2"},
        {"preset": "rand1"},
    ],
)
def test_crps_pickle(settings):
    crps = pufkit.simulate(crps=100, **settings)
    other = pickled(crps)
    assert np.array_equal(other.challenges, crps.challenges)
    assert np.array_equal(other.responses, crps.responses)
    assert pufkit.inspect(other).to_dict() == pufkit.inspect(crps).to_dict()


def test_a_device_has_fresh_noise_and_its_copy_goes_on_as_it_would(tmp_path, challenges):
    (tmp_path / "mine.puf").write_text("challenge 32 response majority(arbiter(c, 3))")
    device = pufkit.Device("mine.puf", noise=0.2, temperature=85)
    os.remove("mine.puf")
    first, other = device(challenges), pickled(device)
    second = device(challenges)
    assert 0.5 < np.mean(first == second) < 1
    assert np.array_equal(other(challenges), second)


def test_a_network_pickles_and_takes_faults():
    network = pickled(pufkit.sbox.build(3, table="present"))
    assert network(3) == 0xC
    assert network.with_faults({"b2[1]": -5}).tensors()["b2"][1] == -5
    with pytest.raises(pufkit.Error, match="0 to 15"):
        network([-1])


def test_a_function_is_asked_on_the_callers_thread(device):
    threads = set()

    def ask(challenges):
        threads.add(threading.get_ident())
        return device(challenges, values=(0, 1)) == 1

    found = pufkit.sensitivity(ask, 32, crps=300, values=(0, 1))
    assert found.to_dict() == pufkit.sensitivity(device, crps=300).to_dict()
    assert threads == {threading.get_ident()}


def test_the_adaptive_attack_models_a_function(challenges):
    device, asked = pufkit.Device("xor:3", 32, seed=4), []

    def ask(challenges):
        asked.append(len(challenges))
        return device(challenges) == -1

    result = pufkit.attack_device(ask, 32, "xor:3", None)
    assert result.queries == sum(asked)
    assert np.mean(result.model(challenges) == ask(challenges)) > 0.95


@pytest.mark.parametrize("job", [pufkit.sensitivity, pufkit.attack_device])
def test_a_functions_exception_passes_through_and_a_bad_answer_is_refused(job):
    with pytest.raises(ZeroDivisionError):
        job(lambda challenges: 1 / 0, 16)
    for ask in lambda c: c[1:, 0], lambda c: c.sum(axis=1), lambda c: None, lambda c: c[:, 0] * 0.3:
        with pytest.raises(pufkit.Error):
            job(ask, 16)


def test_errors_have_their_cause_and_pythons_types(tmp_path, challenges, responses):
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        pufkit.read("absent.csv")
    with pytest.raises(pufkit.Error, match="line 2, column 10"):
        pufkit.Device("challenge 8\nresponse chain(c)")
    with pytest.raises(pufkit.Error, match="crps"):
        pufkit.simulate("arbiter", -1)
    with pytest.raises(TypeError, match="noise"):
        pufkit.Device("arbiter", noise="much")
    with pytest.raises(TypeError, match="design='xor:4'"):
        pufkit.attack(pufkit.Crps(challenges, responses), "arbiter")
    with pytest.raises(pufkit.Error, match="number of challenges"):
        pufkit.random_challenges(1024, 10**14)
    assert isinstance(pickled(pufkit.Error("cause")), ValueError)


def test_a_hint_names_a_keyword_that_helps(challenges):
    np.savetxt("board.csv", challenges == 1, fmt="%d", delimiter=",")
    with pytest.raises(pufkit.Error, match="Hint: .* pass stages="):
        pufkit.read("board.csv")
    assert pufkit.read("board.csv", stages=31).stages == 31


def test_measured_data_is_kept_unless_forced(challenges, responses):
    crps = pufkit.Crps(challenges, responses)
    crps.save("board.npz")
    with pytest.raises(FileExistsError, match="force=True"):
        crps[:10].save("board.npz")
    assert len(pufkit.read("board.npz")) == len(crps)
    crps[:10].save("board.npz", force=True)
    assert len(pufkit.read("board.npz")) == 10


def test_an_audit_shows_as_a_page_in_which_names_stay_text(tmp_path, challenges, responses):
    audit = pufkit.audit(pufkit.Crps(challenges, responses, device='"><script>'), time_limit=None)
    page = audit._repr_html_()
    assert (page.count("<"), page.count('"')) == (2, 6)
    assert "&lt;svg" in page and "&lt;script" not in page
    audit.save("audit.html")
    assert "<svg" in (tmp_path / "audit.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["", "_crps", "_device", "_jobs", "_model", "_simulate", "sbox"])
def test_the_examples_in_docstrings(name):
    outcome = doctest.testmod(getattr(pufkit, name, pufkit))
    assert outcome.attempted > 0 and outcome.failed == 0


def test_nothing_but_numpy_is_imported():
    code = "import sys, numpy; before = {*sys.modules}; import pufkit; print(*{*sys.modules} - before)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True).stdout.split()
    assert {name.split(".")[0] for name in imported} - sys.stdlib_module_names == {"pufkit"}
