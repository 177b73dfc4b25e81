"""Every way of writing the same CRPs gives the same result."""

import types

import numpy as np
import pandas as pd
import pufkit
import pytest


def bits(signs):
    return (1 - signs) // 2


def spaced(array):
    return np.repeat(array, 2, axis=0)[::2]


FORMS = {
    "int8": lambda a: a,
    "int64": lambda a: a.astype(np.int64),
    "big-endian": lambda a: a.astype(">i4"),
    "float16": lambda a: a.astype(np.float16),
    "float64": lambda a: a.astype(float),
    "longdouble": lambda a: a.astype(np.longdouble),
    "complex": lambda a: a.astype(complex),
    "objects": lambda a: a.astype(object),
    "fortran": np.asfortranarray,
    "fortran floats": lambda a: np.asfortranarray(a, dtype=np.float32),
    "strided": spaced,
    "backwards": lambda a: a[::-1].copy()[::-1],
    "list": lambda a: a.tolist(),
    "pandas": lambda a: pd.DataFrame(a) if a.ndim == 2 else pd.Series(a),
    "nullable": lambda a: pd.DataFrame(a).astype("Int8"),
    "unmasked": np.ma.array,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("values", [np.positive, bits], ids=["signs", "bits"])
def test_type_and_layout_do_not_matter(device, challenges, responses, form, values):
    crps = pufkit.Crps(form(values(challenges)), form(values(responses)))
    assert np.array_equal(crps.challenges, values(challenges))
    assert np.array_equal(crps.responses, values(responses))
    assert np.array_equal(device.eval(form(values(challenges))), values(responses))


@pytest.mark.parametrize("stages", [1, 7, 63, 64, 65, 130, 300])
@pytest.mark.parametrize("rows", [1, 16, 65])
def test_responses_are_those_of_the_additive_model(stages, rows):
    weights = np.random.default_rng(stages).normal(size=(3, stages + 1))
    challenges = pufkit.random_challenges(stages, rows, seed=3)
    features = np.cumprod(challenges[:, ::-1], axis=1)[:, ::-1]
    delays = features @ weights[:, :-1].T + weights[:, -1]
    model = pufkit.Model.from_weights(weights)
    assert np.array_equal(model.predict(challenges, values=(1, -1)), np.sign(delays.prod(axis=1)))
    assert np.allclose(model.delays(challenges, values=(1, -1)), delays, atol=0.05)
    assert np.array_equal(model.weights(), weights)


@pytest.mark.parametrize("kind", [bool, np.uint8, np.uint64])
def test_unsigned_values_are_zero_and_one(device, challenges, responses, kind):
    assert np.array_equal(device.eval(bits(challenges).astype(kind)), bits(responses))
    assert device.eval(np.ones(32, kind)) == bits(device.eval(-np.ones(32)))


def test_a_challenge_may_be_a_string_or_a_number(device, challenges, responses):
    strings = ["".join(map(str, row)) for row in bits(challenges)]
    numbers = [int(string, 2) for string in strings]
    for written in strings, numbers, [f"{number:08x}" for number in numbers], pd.Series(list(bits(challenges))):
        assert np.array_equal(device.eval(written), bits(responses))


@pytest.mark.parametrize("of_challenges", [np.positive, bits])
@pytest.mark.parametrize("of_responses", [np.positive, bits])
def test_a_model_answers_in_the_values_that_the_responses_had(challenges, responses, of_challenges, of_responses):
    model = pufkit.attack(of_challenges(challenges), of_responses(responses), "arbiter", None).model
    assert np.mean(model.predict(challenges) == of_responses(responses)) > 0.97
    assert np.array_equal(model.predict(challenges), model.predict(bits(challenges)))
    ones = np.ones((1, 32), dtype=int)
    assert model.predict(ones) == model.predict(np.vstack([ones, of_challenges(challenges)]))[0]


def test_a_model_remembers_that_plus_is_one(challenges, responses):
    model = pufkit.attack(-challenges, -responses, "arbiter", None, plus_is_one=True).model
    assert np.mean(model.predict(-challenges) == -responses) > 0.97
    assert np.array_equal(model.predict(-challenges), model.predict(bits(challenges)))


def test_nothing_but_ones_is_refused_until_the_values_are_told(device):
    with pytest.raises(pufkit.Error, match=r"values=\(0, 1\)"):
        device.eval(np.ones((2, 32)))
    assert device.eval(np.ones(32), values=(1, -1)) == 1 - 2 * device.eval(np.zeros(32))
    with pytest.raises(pufkit.Error, match="the challenges are 0/1"):
        device.eval(np.zeros(32), values=(1, -1))


def test_no_rows_and_one_row(device, challenges, responses):
    assert device.eval(challenges[:0]).shape == device.eval([]).shape == (0,)
    assert device.eval(challenges[:1]).tolist() == [responses[0]]
    assert device.eval(challenges[0]) == responses[0]
    assert len(pufkit.Crps(challenges[:1], responses[:1])) == 1
    for rows in 0, 1:
        with pytest.raises(pufkit.Error):
            pufkit.attack(challenges[:rows], responses[:rows])


@pytest.mark.parametrize("stray", [np.nan, np.inf, 2, 0, 0.5])
def test_a_stray_value_is_refused_with_its_place(device, challenges, responses, stray):
    damaged = challenges.astype(float)
    damaged[7, 3] = stray
    with pytest.raises(pufkit.Error, match=r"challenges.*\(7, 3\)"):
        device.eval(damaged)
    damaged = responses.astype(float)
    damaged[7] = stray
    with pytest.raises(pufkit.Error, match=r"responses.*\(7\)"):
        pufkit.attack(challenges, damaged)


def test_missing_values_and_wrong_shapes_are_refused(device, challenges, responses):
    for bad in [None, *responses[1:]], np.ma.masked_equal(responses, 1), responses[1:]:
        with pytest.raises(pufkit.Error):
            pufkit.attack(challenges, bad)
    for bad in challenges[:, 1:], challenges[0, 1:], challenges.reshape(2, -1, 32), 5:
        with pytest.raises(pufkit.Error):
            device.eval(bad)


def test_repeated_readings_and_their_means_become_counts(challenges):
    readings = pufkit.Device("arbiter", 32, noise=0.2).eval(challenges, repeats=5)
    like_pypufs = types.SimpleNamespace(challenges=challenges, responses=readings.astype(float))
    for crps in pufkit.read(like_pypufs), pufkit.Crps(challenges, readings.mean(axis=-1)):
        ones, trials = crps.counts()
        assert np.array_equal(ones, bits(readings).sum(axis=(1, 2)))
        assert set(trials) == {5}


def test_real_values_are_modelled(challenges):
    light = pufkit.Device("optical:3", 32).eval(challenges)
    result = pufkit.attack(challenges, light, time_limit=None)
    assert result.accuracy is None
    assert np.allclose(result.model.predict(challenges), light, rtol=1e-2, atol=1e-2 * light.mean())


def test_the_columns_of_a_data_frame_are_found_by_name(challenges, responses):
    wide = pd.DataFrame(challenges, columns=[f"c{i}" for i in range(32)])
    wide.insert(0, "response", responses)
    nested = pd.DataFrame({"challenge": list(challenges), "response": responses})
    assert np.array_equal(pufkit.read(zip(challenges, responses)).responses, responses)
    for frame in wide, nested, {"challenges": challenges, "responses": responses}:
        crps = pufkit.read(frame)
        assert np.array_equal(crps.challenges, challenges)
        assert np.array_equal(crps.responses, responses)
        assert crps.name.startswith("data.")


def test_a_data_frame_may_hold_a_campaign():
    boards = pufkit.simulate_campaign("arbiter", 500, stages=32, devices=3, temperatures=[25, 85], values=(0, 1))
    tables = [
        pd.DataFrame(crps.challenges)
        .add_prefix("c")
        .assign(response=crps.responses, board=f'b, "{index // 2}"', temperature=[25, 85][index % 2])
        for index, crps in enumerate(boards)
    ]
    expected = pufkit.measure(boards)
    for frame in pd.concat(tables), pd.concat(tables).set_index("board"):
        found = pufkit.measure(frame)
        assert found.uniqueness == expected.uniqueness
        assert found.conditions[1].reliability == expected.conditions[1].reliability < 1


def test_the_rows_of_an_array_may_be_devices():
    ids = np.random.default_rng(1).integers(0, 2, (10, 256))
    with pytest.raises(pufkit.Error, match='rows="devices"|responses_only=True'):
        pufkit.measure(ids)
    assert pufkit.measure(ids, rows="devices").uniformity == ids.mean(axis=1).tolist()


def test_rows_are_selected_as_from_an_array(challenges, responses):
    crps = pufkit.Crps(challenges, responses)
    for rows in slice(5, 70), slice(-10, None), slice(9, 3), slice(None, None, -3), [4, 4, -1], responses == 1:
        assert np.array_equal(crps[rows].challenges, challenges[rows])
        assert np.array_equal(crps[rows].responses, responses[rows])
    assert crps[3][1] == responses[3]
    assert len(crps.sample(100)) == 100
    with pytest.raises(IndexError):
        crps[[3000]]
