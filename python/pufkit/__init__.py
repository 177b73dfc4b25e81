"""Simulate, measure and model strong PUFs, and judge a fault-tolerant AES S-box.

>>> import pufkit
>>> device = pufkit.Device("xor:2", seed=1, noise=0.05)
>>> challenges = pufkit.random_challenges(64, 20_000, seed=2)
>>> result = pufkit.attack(challenges, device.eval(challenges))
>>> result.verdict, result.design
('modelled', 'xor:2')

Bits are written as 0 and 1, or as +1 for bit 0 and -1 for bit 1. Shares run from 0 to 1. Each job is the `puf` command
of its name, and gives the same result for one seed.
"""

import os as _os

from . import _native, options, sbox
from ._crps import Crps
from ._device import Device
from ._jobs import attack, attack_device, audit, convert, demo, fit, inspect, measure, read, score, sensitivity
from ._model import Model
from ._native import Error
from ._reports import AttackReport, AuditReport, DemoReport, MeasureReport, Record, Report
from ._simulate import chosen_challenges, list_designs, random_challenges, show_design, simulate, simulate_campaign

__version__: str = _native.VERSION

__all__ = [
    "AttackReport",
    "AuditReport",
    "Crps",
    "DemoReport",
    "Device",
    "Error",
    "MeasureReport",
    "Model",
    "Record",
    "Report",
    "attack",
    "attack_device",
    "audit",
    "chosen_challenges",
    "convert",
    "demo",
    "fit",
    "inspect",
    "list_designs",
    "measure",
    "options",
    "random_challenges",
    "read",
    "sbox",
    "score",
    "sensitivity",
    "set_threads",
    "show_design",
    "simulate",
    "simulate_campaign",
]


def set_threads(threads: "int | None") -> None:
    """Sets the number of worker threads for later calls. `None` means one for each core, which is the default."""
    _native.set_threads(threads)


if hasattr(_os, "register_at_fork"):
    _os.register_at_fork(after_in_child=_native.after_fork)
