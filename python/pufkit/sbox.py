"""A keyed S-box as a fault-tolerant integer network: its construction, exact fault analysis, and key recovery.

>>> network = build(key=0x25)
>>> network.faults().tolerates
1

Training and Verilog are in the command: `puf sbox train` and `puf sbox verilog`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Iterable, Literal, Mapping

import numpy as np

from . import _native
from ._progress import Progress
from ._reports import Report
from .options import Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

__all__ = ["Network", "attack", "build"]


class Network:
    """A network that computes `table(x XOR key)`. Its words are key material.

    Its parameters are named `w1[input][neuron]`, `b1[neuron]`, `w2[neuron][output]` and `b2[output]`.
    """

    def __init__(self, network: _native.Network) -> None:
        if not isinstance(network, _native.Network):
            raise TypeError("use pufkit.sbox.build or Network.load")
        self._network = network
        self._outputs: NDArray[np.uint8] | None = None

    @staticmethod
    def load(path: Path) -> Network:
        """Reads a file that `save`, `puf sbox build` or `puf sbox train` wrote."""
        return Network(_native.Network.load(path))

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes a network file that only its owner can read."""
        self._network.save(path, force)

    def __call__(self, inputs: ArrayLike) -> Any:
        """The output for an input, or for each of an array of them."""
        if self._outputs is None:
            self._outputs = np.frombuffer(self._network.outputs(), dtype=np.uint8)
        array = np.frombuffer(inputs, dtype=np.uint8) if isinstance(inputs, bytes) else np.asarray(inputs)
        if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= len(self._outputs)):
            raise _native.Error(f"an input must be a whole number from 0 to {len(self._outputs) - 1}")
        return self._outputs.take(array.astype(np.uint8, copy=False))

    def tensors(self) -> dict[str, NDArray[np.int16]]:
        """A copy of its words: the arrays "w1", "b1", "w2" and "b2"."""
        words = {name: np.array(tensor, dtype=np.int16) for name, tensor in self._network.tensors()}
        hidden = len(words["b1"])
        return {**words, "w1": words["w1"].reshape(-1, hidden), "w2": words["w2"].reshape(hidden, -1)}

    def with_faults(self, faults: Mapping[str, int] | Iterable[str]) -> Network:
        """A copy in which some words read as other values, such as `{"w2[3][17]": -128}`."""
        return Network(self._network.with_faults(_texts(faults)))

    def faults(
        self,
        space: Literal["word", "range", "bit-flip", "zero"] = "word",
        *,
        protect: Iterable[str] = (),
        inject: Mapping[str, int] | Iterable[str] = (),
        sensitive: bool = False,
        intervals: bool = False,
        counterexample: bool = False,
        progress: bool | None = None,
    ) -> Report:
        """Counts the faulty outputs of every single fault exactly, and certifies how many it `tolerates` at once.

        Args:
            space: The values that a faulted word can take.
            protect: Also counts what remains if these parameters cannot be faulted.
            inject: Also counts the outputs that these faults change together.
            sensitive, intervals: Lists the safe values of the sensitive parameters, or of all. That reveals the key.
            counterexample: Finds a smallest set of faults that changes an output. That reveals the key too.
        """
        keywords = {"space": space, "sensitive": sensitive, "intervals": intervals, "counterexample": counterexample}
        with Progress("analysing", progress) as show:
            return Report(self._network.faults(_texts(protect), _texts(inject), keywords, show))

    def __repr__(self) -> str:
        return f"<Network: {self._network.shape()}>"

    def __getstate__(self) -> str:
        return self._network.state()

    def __setstate__(self, state: str) -> None:
        self._network, self._outputs = _native.Network.from_state(state), None


def build(key: int, hidden: int | None = None, table: str | Iterable[int] = "aes") -> Network:
    """Constructs a network that no single fault in a stored word can break.

    Args:
        key: The byte that is XORed with the input.
        hidden: Hidden neurons; by default the fewest that can be certified. More withstand more faults at once.
        table: "aes", "aes-inverse", "present", "identity", or the outputs of any table of up to 8 bits.
    """
    keywords = {"hidden": hidden, "table": table if isinstance(table, str) else list(table)}
    with Progress("building", None) as show:
        return Network(_native.Network.build(str(key), keywords, show))


def attack(
    target: Literal["table", "copies", "coded", "network", "voted", "core"],
    attack: Literal["pfa", "dfa", "sifa"],
    *,
    ciphertexts: int | None = None,
    faults: int | None = None,
    hidden: int | None = None,
    tolerance: int | None = None,
    seed: int = 0,
    progress: bool | None = None,
) -> Report:
    """Tries to recover the key of a simulated AES under faults. The report has `recovered` and `ciphertexts`.

    Args:
        target: The AES. Its S-box is a plain "table", one in "copies" or a "coded" one, or a "network". "voted" also
            protects the state, and "core" is the model of the Verilog core.
        attack: Persistent, differential, or statistical ineffective fault analysis.
        ciphertexts: The most encryptions under a fault.
        faults: The stored words that "pfa" faults; 1 by default.
        hidden: The hidden neurons of a network; 24 by default.
        tolerance: The bad words that "copies" and "coded" must withstand; 1 by default.
    """
    experiment = {"target": target, "attack": attack, "ciphertexts": ciphertexts, "faults": faults, "seed": seed}
    with Progress("attacking", progress) as show:
        return Report(_native.sbox_attack({**experiment, "hidden": hidden, "tolerance": tolerance}, show))


def _texts(items: Mapping[str, int] | Iterable[str]) -> list[str]:
    """Parameters or faults, as they are written on the command line."""
    if isinstance(items, Mapping):
        return [f"{parameter}={value}" for parameter, value in items.items()]
    return items.split(",") if isinstance(items, str) else list(items)
