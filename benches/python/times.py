"""Times the Python package beside pypuf, and beside the same calls in Rust. `benches/python/run` starts it."""

from __future__ import annotations

import argparse
import contextlib
import io
import json
import pickle
import subprocess
import tempfile
import time
from typing import Any, Callable

import numpy as np
import pufkit

Work = Callable[[], Any]


def once(work: Work) -> tuple[Any, float]:
    """The result of `work`, and the CPU seconds of all threads."""
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def least(work: Work) -> float:
    """The CPU seconds of a call: the least of 7 batches of 5 ms or more. `front_door` follows the same rule."""
    calls = max(1, int(0.005 / min(once(work)[1] for _ in range(2))))

    def batch() -> None:
        for _ in range(calls):
            work()

    return min(once(batch)[1] for _ in range(7)) / calls


def shown(seconds: float) -> str:
    scale, unit = (1e6, "µs") if abs(seconds) < 1e-3 else (1e3, "ms") if abs(seconds) < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def evaluate() -> None:
    import pypuf.simulation as theirs

    print("\n| Evaluate 1M challenges | pufkit | pypuf | Ratio |\n|---|---|---|---|")
    challenges = pufkit.random_challenges(64, 1_000_000, seed=1)
    for design, peer in [
        ("arbiter", theirs.ArbiterPUF(64, seed=1)),
        ("xor:4", theirs.XORArbiterPUF(64, 4, seed=1)),
        ("xor:8", theirs.XORArbiterPUF(64, 8, seed=1)),
        ("ipuf:1,5", theirs.InterposePUF(64, k_down=5, k_up=1, seed=1)),
    ]:
        device = pufkit.Device(design, seed=1)
        ours = least(lambda: device.eval(challenges))  # noqa: B023
        other = min(once(lambda: peer.eval(challenges))[1] for _ in range(3))  # noqa: B023
        print(f"| `{design}` | {shown(ours)} | {shown(other)} | {other / ours:.0f}× |", flush=True)


def solvers(chains: int, epochs: int, crps: pufkit.Crps, seed: int) -> dict[str, Work]:
    """Each way from two `int8` arrays to a function that predicts."""
    import pypuf.attack
    import pypuf.io

    arguments = (np.array(crps.challenges), np.array(crps.responses), f"xor:{chains}")

    def peer() -> Any:
        data = pypuf.io.ChallengeResponseSet(arguments[0], arguments[1].astype(np.float64))
        attack = pypuf.attack.LRAttack2021(data, seed, chains, 1000, 0.001, epochs, stop_validation_accuracy=0.965)
        with contextlib.redirect_stdout(io.StringIO()):
            return attack.fit().eval

    # A little over 95%, so that chance in the validation set cannot leave the true figure under it.
    return {
        "pypuf": peer,
        "`fit` to 95%": lambda: pufkit.fit(*arguments, seed=seed, method="lr", stop_at=0.965),
        "`fit` to the end": lambda: pufkit.fit(*arguments, seed=seed),
        "`attack`": lambda: pufkit.attack(*arguments, seed=seed).model,
    }


def lr(first_seed: int, devices: int) -> None:
    """All time spent, failed runs included, for each model that gets 95% of fresh challenges right."""
    print("\n| Design, CRPs | Call | Solved | Time for each | Ratio |\n|---|---|---|---|---|")
    for chains, count, epochs in [(4, 50_000, 100), (5, 200_000, 60), (6, 1_000_000, 20)]:
        runs: dict[str, list[tuple[float, bool]]] = {}
        for seed in range(first_seed, first_seed + devices):
            crps = pufkit.simulate(f"xor:{chains}", count + 10_000, seed=seed)
            train, test = crps[:count], crps[count:]
            for name, solve in solvers(chains, epochs, train, seed).items():
                predict, seconds = once(solve)
                accuracy = np.mean(predict(test.challenges).ravel() == test.responses)
                runs.setdefault(name, []).append((seconds, bool(accuracy >= 0.95)))
        solved = {name: sum(is_solved for _, is_solved in tries) for name, tries in runs.items()}
        # With no success, this is a lower bound.
        each = {name: sum(seconds for seconds, _ in tries) / max(solved[name], 1) for name, tries in runs.items()}
        for name, seconds in each.items():
            cells = [f"`xor:{chains}`, {count}", name, f"{solved[name]} of {devices}", shown(seconds)]
            print(f"| {' | '.join(cells)} | {each['pypuf'] / seconds:.0f}× |", flush=True)


def jobs(size: int, folder: str) -> dict[str, Work]:
    """The calls that `front_door` makes too, and some that only Python has."""
    crps, device = pufkit.simulate("xor:2", size, seed=1), pufkit.Device("xor:2", seed=1, noise=0.05)
    boards, model = pufkit.simulate_campaign("xor:2", size, devices=4, seed=1), device.model
    challenges, responses, network = crps.challenges, crps.responses, pufkit.sbox.build(0x25)
    floats, by_column = challenges.astype(np.float64), np.asfortranarray(challenges)
    crps.save(f"{folder}/read.crp", force=True)
    model.save(f"{folder}/model.json", force=True)
    sized: dict[str, Work] = {
        "Crps (conversion)": lambda: pufkit.Crps(challenges, responses),
        "Crps of float64 (conversion)": lambda: pufkit.Crps(floats, responses),
        "Crps in Fortran order (conversion)": lambda: pufkit.Crps(by_column, responses),
        "Crps.challenges (conversion)": lambda: crps[:].challenges,
        "pickle of Crps": lambda: pickle.loads(pickle.dumps(crps)),
        "random_challenges (converts)": lambda: pufkit.random_challenges(64, size, 1),
        "chosen_challenges (converts)": lambda: pufkit.chosen_challenges("xor:8", size),
        "predict (converts)": lambda: model.predict(challenges),
        "eval (converts)": lambda: device.eval(challenges),
        "simulate": lambda: pufkit.simulate("xor:2", size, seed=1),
        "sample": lambda: crps.sample(size // 2),
        "save": lambda: crps.save(f"{folder}/saved.crp"),
        "read": lambda: pufkit.read(f"{folder}/read.crp"),
        "inspect": lambda: pufkit.inspect(crps),
        "measure": lambda: pufkit.measure(boards),
        "score": lambda: pufkit.score(model, crps),
        "sensitivity": lambda: pufkit.sensitivity(model, crps=size // 10),
        "fit": lambda: pufkit.fit(crps, design="xor:2"),
        "attack": lambda: pufkit.attack(crps, design="xor:2"),
    }
    # These show what a call costs in itself, which the noise in a longer one hides.
    one = crps[:1]
    fixed: dict[str, Work] = {
        "Device": lambda: pufkit.Device("xor:2", seed=1),
        "sensitivity of 1 challenge": lambda: pufkit.sensitivity(model, crps=1),
        "fit in no time": lambda: pufkit.fit(crps, design="xor:2", time_limit=0),
        "score of 1 CRP": lambda: pufkit.score(model, one),
        "measure of 1 CRP": lambda: pufkit.measure(one),
        "Model.load": lambda: pufkit.Model.load(f"{folder}/model.json"),
        "show_design": lambda: pufkit.show_design("xor:2"),
        "sbox.build": lambda: pufkit.sbox.build(0x25),
        "Network.faults": network.faults,
        "sbox.attack": lambda: pufkit.sbox.attack("table", "pfa"),
    }
    return {**sized, **fixed} if size == SIZES[0] else sized


SIZES = [2000, 1_000_000]


def calls(front_door: str) -> None:
    print("\n| Call | CRPs | Python | Rust | More in Python |\n|---|---|---|---|---|")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            ours = jobs(size, folder)
            rust = json.loads(subprocess.run([front_door, str(size), folder], check=True, capture_output=True).stdout)
            for name, work in ours.items():
                seconds, other = least(work), rust.get(name.split(" (converts")[0])
                beside = " | " if other is None else f"{shown(other)} | {shown(seconds - other)}"
                print(f"| {name} | {size} | {shown(seconds)} | {beside} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["evaluate", "lr", "calls"])
    parser.add_argument("--rust", required=True, help="the program front_door")
    parser.add_argument("--seed", type=int, default=1000, help="the seed of the first device for lr")
    parser.add_argument("--devices", type=int, default=5, help="the devices of each design for lr")
    args = parser.parse_args()
    tables: dict[str, Work] = {
        "evaluate": evaluate,
        "lr": lambda: lr(args.seed, args.devices),
        "calls": lambda: calls(args.rust),
    }
    for table in args.tables:
        tables[table]()


if __name__ == "__main__":
    main()
