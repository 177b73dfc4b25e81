"""Times circuits in Keras and NumPy beside ours, in CPU seconds on one thread.

    pip install tensorflow-cpu
    cargo run --release -p pufkit-benches --bin circuits speed | python benches/circuits/peers.py

Keras trains the same likelihood, with tanh as the soft response, on features that are worked out beforehand.
NumPy simulates from challenges of +1 and -1, in float32.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")

import keras
import numpy as np

STAGES = 64
BATCH = 1024
SAMPLES = 100 * BATCH
EPOCHS = 3

Array = Any


class Chains:
    """Chains of one circuit. `soft` turns a delay into an answer, and `ops` is `keras.ops` or `numpy`."""

    def __init__(self, features: Array, weights: Array, ops: Any, soft: Callable[[Array], Array]) -> None:
        self.features = features
        self.weights = weights
        self.ops = ops
        self.soft = soft
        self.used = 0

    def take(self, count: int) -> Array:
        self.used += count
        return self.weights[:, self.used - count : self.used]

    def plain(self, count: int) -> Array:
        weights = self.take(count)
        return self.soft(self.features @ weights[:STAGES] + weights[-1])

    def halves(self, weights: Array, at: int) -> tuple[Array, Array]:
        """The part of each delay that a bit inserted at `at` negates, and the rest."""
        return self.features[:, : at + 1] @ weights[: at + 1], self.features[:, at:] @ weights[at + 1 : -1] + weights[
            -1
        ]

    def given(self, bit: Array, answer: Callable[[Array], Array]) -> Array:
        """Averages over an uncertain bit. A simulation knows it."""
        return answer(bit) if self.ops is np else mix(bit, answer(1.0), answer(-1.0))

    def xor(self, answers: Array) -> Array:
        return self.ops.prod(answers, axis=1, keepdims=True)


def mix(select: Array, if_plus: Array, if_minus: Array) -> Array:
    return if_minus + (1 + select) / 2 * (if_plus - if_minus)


def mpuf(chains: Chains, selectors: int) -> Array:
    index, data = chains.plain(selectors), chains.plain(2**selectors)
    for bit in range(selectors):
        data = mix(index[:, bit : bit + 1], data[:, 0::2], data[:, 1::2])
    return data


def rmpuf(chains: Chains, depth: int) -> Array:
    data = chains.plain(2**depth)
    for level in reversed(range(depth)):
        data = mix(chains.plain(2**level), data[:, : 2**level], data[:, 2**level :])
    return data


def oax(chains: Chains) -> Array:
    answers = chains.plain(6)
    by_or = 2 * chains.xor((1 + answers[:, :2]) / 2) - 1
    by_and = 1 - 2 * chains.xor((1 - answers[:, 2:4]) / 2)
    return by_or * by_and * chains.xor(answers[:, 4:])


def interposed_layer(chains: Chains, bit: Array) -> Array:
    negated, rest = chains.halves(chains.take(3), STAGES // 2)
    return chains.given(bit, lambda sign: chains.xor(chains.soft(sign * negated + rest)))


def domino(chains: Chains) -> Array:
    return interposed_layer(chains, interposed_layer(chains, chains.xor(chains.plain(3))))


def xor_ipuf(chains: Chains) -> Array:
    upper = chains.plain(3)
    negated, rest = chains.halves(chains.take(3), STAGES // 2)
    return chains.xor(chains.given(upper, lambda sign: chains.soft(sign * negated + rest)))


def looped(chains: Chains) -> Array:
    weights = chains.take(4)
    arbiters = chains.soft(chains.features[:, :20] @ weights[:20]) * chains.features[:, 20:21]
    negated, rest = chains.halves(weights, 40)
    return chains.xor(chains.given(arbiters, lambda sign: chains.soft(sign * negated + rest)))


Circuit = Callable[[Chains], Array]

# Each with its number of chains.
CIRCUITS: dict[str, tuple[Circuit, int]] = {
    "4x1-loop": (looped, 4),
    "mpuf:3": (lambda chains: mpuf(chains, 3), 11),
    "mpuf:5": (lambda chains: mpuf(chains, 5), 37),
    "rmpuf:5": (lambda chains: rmpuf(chains, 5), 63),
    "oax:2,2,2": (oax, 6),
    "domino:3": (domino, 9),
    "xor-ipuf:3": (xor_ipuf, 6),
}


def features_of(challenges: Array) -> Array:
    return np.cumprod(challenges[:, ::-1], axis=1, dtype=np.int8)[:, ::-1].astype(np.float32)


def millions_a_second(work: Callable[[], object], samples: int) -> float:
    """The first call warms up, and is not timed."""
    work()
    start = time.process_time()
    work()
    return samples / (time.process_time() - start) / 1e6


def in_keras(circuit: Circuit, count: int, challenges: Array) -> float:
    class Likelihood(keras.Model):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.delays = self.add_weight(shape=(STAGES + 2, count), initializer="random_normal")

        def call(self, features: Array) -> Array:
            return circuit(Chains(features, self.delays, keras.ops, keras.ops.tanh))

    model = Likelihood()
    model.compile("adam", lambda labels, expected: -keras.ops.log1p(0.98 * labels * expected))
    features, labels = features_of(challenges), challenges[:, :1].astype(np.float32)
    return millions_a_second(lambda: model.fit(features, labels, BATCH, EPOCHS, verbose=0), EPOCHS * SAMPLES)


def in_numpy(circuit: Circuit, count: int, challenges: Array) -> float:
    weights = np.random.default_rng(2).standard_normal((STAGES + 2, count), dtype=np.float32)
    return millions_a_second(lambda: circuit(Chains(features_of(challenges), weights, np, np.sign)), SAMPLES)


def main() -> None:
    challenges = np.random.default_rng(1).choice(np.array([-1, 1], dtype=np.int8), (SAMPLES, STAGES))
    print("| Circuit | Training: ours | Keras | Ratio | Simulation: ours | NumPy | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for line in sys.stdin.readlines():
        name, trained, simulated = (cell.strip() for cell in line.strip("|\n").split("|"))
        if name in CIRCUITS:
            by_keras, by_numpy = in_keras(*CIRCUITS[name], challenges), in_numpy(*CIRCUITS[name], challenges)
            print(
                f"| {name} | {trained} | {by_keras:.2f} | {float(trained) / by_keras:.0f} "
                f"| {simulated} | {by_numpy:.2f} | {float(simulated) / by_numpy:.0f} |"
            )


if __name__ == "__main__":
    main()
