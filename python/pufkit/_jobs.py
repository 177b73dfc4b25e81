"""The jobs on CRPs and models."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._crps import Crps
from ._device import Device, as_function
from ._inputs import Data, Inputs, is_path
from ._model import Model
from ._progress import Progress
from ._reports import AttackReport, AuditReport, DemoReport, MeasureReport, Report
from .options import Attacking, Auditing, Design, Measuring, Path, Selection, Values

if TYPE_CHECKING:
    from typing_extensions import Unpack


def read(data: Data, *, progress: bool | None = None, **options: Unpack[Selection]) -> Crps:
    """Reads one device's CRPs from a file of any format, a folder, a data frame or a pypuf set.

    Several files of one device become repeated readings. Out of a campaign it takes one `device` at one `condition`.
    See `pufkit.options.Selection`.
    """
    with Inputs(dict(options)) as inputs, Progress("reading", progress) as show:
        crps = _native.read(inputs.of(data), inputs.keywords, show)
    return Crps._of(crps.renamed(crps.name.replace(inputs.hidden, "")) if inputs.hidden else crps)


def inspect(data: Data, *, progress: bool | None = None, **options: Unpack[Selection]) -> Report:
    """Says how some CRPs were read, and whether anything in them is suspect, such as a stuck bit or a dead stretch."""
    with Inputs(dict(options)) as inputs, Progress("inspecting", progress) as show:
        return Report(_native.inspect(inputs.of(data), inputs.keywords, show), inputs.hidden)


def convert(
    data: Data,
    output: Path,
    *,
    bit: int | None = None,
    merge_repeats: bool = False,
    majority: bool = False,
    threshold: float | Literal["median"] | None = None,
    force: bool = False,
    **options: Unpack[Selection],
) -> Report:
    """Saves CRPs as `.crp`, `.npz`, `.csv` or `.txt`. A campaign gets a file for each device and condition.

    Args:
        bit: Keeps this response bit alone.
        merge_repeats: Turns rows with the same challenge into repeated readings.
        majority: Keeps one row for each challenge, with the majority of its readings or the mean of real values.
        threshold: Makes bits of real values: 1 below this level, or below each column's "median".
        force: Replaces a file that would otherwise be kept.
    """
    changes = {"bit": bit, "merge_repeats": merge_repeats, "majority": majority, "threshold": threshold}
    with Inputs({**changes, "force": force, **options}) as inputs:
        return Report(_native.convert(inputs.of(data), output, inputs.keywords), inputs.hidden)


def measure(
    data: Data, *, reference: Data | None = None, progress: bool | None = None, **options: Unpack[Measuring]
) -> MeasureReport:
    """Measures uniformity, reliability, uniqueness, entropy and the error rates of IDs. It is `puf metrics`.

    Args:
        data: Files, a folder, `Crps` or pypuf sets, alone or in a list; a data frame; or one array of responses with
            `rows="devices"` or `rows="readings"`.
        reference: For each device, the CRPs against which its reliability is measured.
        progress: Whether to show progress; by default on a terminal and in a notebook.
        options: See `pufkit.options.Measuring`.

    >>> import pufkit
    >>> boards = pufkit.simulate_campaign("xor:4", 10_000, devices=8)
    >>> round(measure(boards).uniqueness, 2)
    0.5
    """
    with Inputs(dict(options)) as inputs, Progress("measuring", progress) as show:
        devices, references = inputs.of(data), [] if reference is None else inputs.of(reference)
        return MeasureReport(_native.measure(devices, references, inputs.keywords, show), inputs.hidden)


def attack(
    challenges: Data,
    responses: Data | None = None,
    design: Design | None = None,
    time_limit: float | None = 120,
    *,
    seed: int = 0,
    bit: int | None = None,
    start: Model | None = None,
    progress: bool | None = None,
    **options: Unpack[Attacking],
) -> AttackReport:
    """Learns a model of a device, and scores it on CRPs that were held out.

    Args:
        challenges: A row for each, of 0 and 1 or of +1 and -1, in any numeric type. Without `responses`, it is all the
            data: `Crps`, a pypuf set, a data frame, a file or a folder.
        responses: The shape is (N,), (N, response bits), or (N, response bits, repeated readings).
        design: A name such as "xor:4", the text of a circuit, or a `.puf` file. By default the attack finds it.
        time_limit: After so many seconds it returns the best model so far. `None` means no limit.
        seed: One seed gives one model, on any number of threads, unless time runs out.
        bit: The response bit to attack; by default the final one if the data names it, and otherwise each.
        start: A model to start from, such as that of a sibling device.
        progress: Whether to show progress; by default on a terminal and in a notebook.
        options: See `pufkit.options.Method` and `pufkit.options.Selection`.

    Returns:
        A report with `accuracy`, `verdict`, `design` and `model`.
    """
    keywords = {"design": design, "time_limit": time_limit, "seed": seed, "bit": bit, **options}
    with Inputs(keywords) as inputs, Progress("attacking", progress) as show:
        given = inputs.of(challenges) if responses is None else inputs.pair(challenges, responses)
        found, model = _native.attack(given, None if start is None else _native_model(start), inputs.keywords, show)
    report = AttackReport(found, inputs.hidden)
    report.model = Model(model)
    return report


def fit(
    challenges: Data,
    responses: Data | None = None,
    design: Design | None = None,
    time_limit: float | None = 120,
    *,
    seed: int = 0,
    bit: int | None = None,
    start: Model | None = None,
    progress: bool | None = None,
    **options: Unpack[Attacking],
) -> Model:
    """Trains a model of one response bit on all of the CRPs, for you to `score` on others. It is pypuf's `fit()`.

    The arguments are those of `attack`. Unlike that, it holds out no test set and does not check the capture. It
    returns its best model even if that has learned nothing.
    """
    keywords = {"design": design, "time_limit": time_limit, "seed": seed, "bit": bit, **options}
    with Inputs(keywords) as inputs, Progress("training", progress) as show:
        given = inputs.of(challenges) if responses is None else inputs.pair(challenges, responses)
        return Model(_native.fit(given, None if start is None else _native_model(start), inputs.keywords, show))


def attack_device(
    device: Any,
    stages: int | None = None,
    design: Design | None = None,
    time_limit: float | None = 120,
    *,
    most_queries: int | None = None,
    seed: int = 0,
    values: Values = (1, -1),
    progress: bool | None = None,
) -> AttackReport:
    """Asks a device challenges of the attack's choice until it has a model, and scores that on random ones.

    Args:
        device: A function, a `Device` or a pypuf simulation. The function takes an `int8` array with a challenge in
            each row, and returns a bit for each. It is called on this thread, and its exceptions pass through.
        stages: The length of a challenge, for a function.
        design: A name such as "xor:4", the text of a circuit, or a `.puf` file. By default the attack finds it.
        time_limit: After so many seconds it returns the best model so far. `None` means no limit.
        most_queries: The most challenges to ask, with those of the test; 10 million by default.
        values: The numbers for bit 0 and bit 1 in the challenges that the device is given.

    Returns:
        A report as from `attack`, with the number of `queries`.
    """
    keywords = {"design": design, "time_limit": time_limit, "most_queries": most_queries, "seed": seed}
    with Progress("attacking", progress) as show:
        found, model = _native.attack_device(as_function(device, stages, values), keywords, show)
    report = AttackReport(found)
    report.model = Model(model)
    return report


def score(
    model: Model, data: Data, *, bit: int | None = None, progress: bool | None = None, **options: Unpack[Selection]
) -> Report:
    """Scores a model on the CRPs of one device or of several. The report's `accuracy` has a share for each.

    The score on the CRPs that a model was trained on is not a fair one.
    """
    with Inputs({"bit": bit, **options}) as inputs, Progress("scoring", progress) as show:
        return Report(_native.score(_native_model(model), inputs.of(data), inputs.keywords, show), inputs.hidden)


def sensitivity(
    device: Any,
    stages: int | None = None,
    *,
    crps: int = 10_000,
    chance: float = 0.01,
    bit: int | None = None,
    seed: int = 0,
    values: Values = (1, -1),
    progress: bool | None = None,
) -> Report:
    """Measures how the response changes when challenge bits are flipped.

    Args:
        device: A `Model`, a `Device` (without its noise), a design, a pypuf simulation, or a function. The function
            takes an `int8` array with a challenge in each row, and returns a response for each. It is called on this
            thread, for about `3 * stages * crps` challenges, and its noise counts as change.
        stages: The length of a challenge, for a function or a design.
        crps: The number of random challenges.
        chance: The chance that each bit is flipped, for the noise sensitivity.
        bit: The response bit; by default all together.
        values: The numbers for bit 0 and bit 1 in the challenges that a function is given.

    Returns:
        A report with the `influence` of each bit, `total_influence`, `noise_sensitivity` and `avalanche`.

    >>> sensitivity(lambda c: c[:, 0] * c[:, 1], stages=4).influence
    [1.0, 1.0, 0.0, 0.0]
    """
    if is_path(device):
        device = Device(device, stages, seed=seed)
    if isinstance(device, (Model, Device)) and stages not in (None, device.stages):
        raise _native.Error(f"this takes challenges of {device.stages} bits, not {stages}")
    subject = _native_model(device) if isinstance(device, (Model, Device)) else as_function(device, stages, values)
    with Progress("flipping bits", progress) as show:
        return Report(_native.sensitivity(subject, {"crps": crps, "chance": chance, "bit": bit, "seed": seed}, show))


def audit(
    data: Data,
    *,
    design: Design | None = None,
    time_limit: float | None = 120,
    seed: int = 0,
    bit: int | None = None,
    curves: int | None = None,
    progress: bool | None = None,
    **options: Unpack[Auditing],
) -> AuditReport:
    """Measures, attacks and compares devices. A notebook shows the result as a page, and `save` writes that.

    `data` is as for `measure`. The time limit is for the whole audit, and `curves` is the most models that get a curve
    of accuracy against CRPs; 3 by default. The rest is as for `attack` and `measure`.
    """
    keywords = {"design": design, "time_limit": time_limit, "seed": seed, "bit": bit, "curves": curves, **options}
    with Inputs(keywords) as inputs, Progress("auditing", progress) as show:
        return AuditReport(_native.audit(inputs.of(data), inputs.keywords, show), inputs.hidden)


def demo(*, time_limit: float | None = 120, seed: int = 0, progress: bool | None = None) -> DemoReport:
    """Measures, models and audits a simulated FPGA board: a biased and noisy (1,5) Interpose PUF."""
    with Progress("auditing", progress) as show:
        found, page = _native.demo({"time_limit": time_limit, "seed": seed}, show)
    report = DemoReport(found)
    report.audit = AuditReport(page)
    return report


def _native_model(model: object) -> _native.Model:
    if isinstance(model, (Device, AttackReport)):
        model = model.model
    if not isinstance(model, Model):
        raise TypeError(f"expected a Model, not {type(model).__name__}")
    return model._model
