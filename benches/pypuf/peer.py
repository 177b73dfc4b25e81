"""Times pypuf for the `versus_pypuf` benchmark: one JSON request a line in, one JSON reply a line out."""

from __future__ import annotations

import contextlib
import io
import json
import sys
import time
from typing import Any, Callable, Dict

import numpy as np
import pypuf.attack
import pypuf.io
import pypuf.metrics
import pypuf.simulation

Json = Dict[str, Any]


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result of `work` and the CPU seconds of all threads."""
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def evaluate(file: str, upper: int, lower: int) -> Json:
    """Answers the challenges of `file` with a fresh instance, saves the answers there, and gives its weights."""
    challenges = pypuf.io.ChallengeResponseSet.load(file).challenges
    if upper:
        puf = pypuf.simulation.InterposePUF(n=64, k_up=upper, k_down=lower, seed=1)
        layers = [puf.up, puf.down]
    else:
        puf = pypuf.simulation.XORArbiterPUF(n=64, k=lower, seed=1)
        layers = [puf]
    runs = [timed(lambda: puf.eval(challenges)) for _ in range(3)]
    np.savez(file, challenges=challenges, information=runs[0][0].astype(np.int8))
    weights: list[Any] = [chain for layer in layers for chain in layer.weight_array.tolist()]
    return {"seconds": min(seconds for _, seconds in runs), "weights": weights}


def load(file: str) -> Any:
    crps = pypuf.io.ChallengeResponseSet.load(file)
    return pypuf.io.ChallengeResponseSet(crps.challenges, crps.responses.astype(np.float64))


def logistic(crps: Any, chains: int, epochs: int, goal: float, seed: int = 1) -> Any:
    return pypuf.attack.LRAttack2021(
        crps, seed=seed, k=chains, bs=1000, lr=0.001, epochs=epochs, stop_validation_accuracy=goal
    )


def rate(file: str, chains: int = 0, network: Any = None, activation: str = "tanh") -> Json:
    """Training samples a second once under way: the cost of starting is measured apart and taken off."""
    crps = load(file)

    def fit(epochs: int) -> float:
        if network:
            attack = pypuf.attack.MLPAttack2021(
                crps, seed=1, net=network, epochs=epochs, lr=0.001, bs=1000, early_stop=0, patience=99,
                activation_hl=activation,
            )  # fmt: skip
        else:
            attack = logistic(crps, chains, epochs, 2.0)
        return timed(attack.fit)[1]

    fit(1)
    return {"rate": 5 * 0.99 * len(crps) / (fit(6) - fit(1))}


def succeed(file: str, chains: int, epochs: int, seed: int) -> Json:
    """One run of LR until its validation accuracy passes 95%."""
    attack = logistic(load(file), chains, epochs, 0.95, seed)
    _, seconds = timed(attack.fit)
    return {"seconds": seconds, "solved": bool(attack.history["val_accuracy"][-1] > 0.95)}


def uniqueness(file: str, devices: int) -> Json:
    """`file` holds each device's responses in turn, packed with the first in the lowest bit."""
    bits = np.unpackbits(np.fromfile(file, dtype=np.uint8), bitorder="little").astype(np.int8)
    responses = (1 - 2 * bits).reshape(devices, -1, 1)
    return {"seconds": timed(lambda: pypuf.metrics.uniqueness_data(responses))[1]}


def main() -> None:
    jobs: dict[str, Callable[..., Json]] = {
        "evaluate": evaluate,
        "rate": rate,
        "succeed": succeed,
        "uniqueness": uniqueness,
    }
    for line in sys.stdin:
        request = json.loads(line)
        # Keras prints its progress, which would get between the replies.
        with contextlib.redirect_stdout(io.StringIO()):
            reply = jobs[request.pop("job")](**request)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
