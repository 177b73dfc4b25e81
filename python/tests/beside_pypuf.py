"""pypuf's own objects, and the claims of docs/from-pypuf.md. It runs in pypuf's environment, which has no pytest."""

import pickle
import tempfile

import numpy as np
import pufkit
from pypuf.io import ChallengeResponseSet, random_inputs
from pypuf.simulation import XORArbiterPUF

puf, other = XORArbiterPUF(n=64, k=2, seed=1), XORArbiterPUF(n=64, k=2, seed=2)
challenges = random_inputs(64, 5000, seed=2)
responses = puf.eval(challenges)

model = pufkit.Model.from_weights(puf.weight_array)
assert np.array_equal(model.predict(challenges), responses)
assert np.allclose(model.delays(challenges).prod(axis=1), puf.val(challenges), atol=0.5)
assert pufkit.sensitivity(puf, crps=200).influence == pufkit.sensitivity(model, crps=200).influence

noisy = XORArbiterPUF(n=64, k=2, seed=1, noisiness=0.05)
crps = ChallengeResponseSet.from_simulation(noisy, N=10_000, seed=3, r=5)
assert 0.9 < pufkit.measure(crps).reliability[0] < 1
for result in pufkit.attack(crps, time_limit=None), pufkit.attack_device(noisy, design="xor:2", time_limit=None):
    assert np.mean(pickle.loads(pickle.dumps(result)).model.predict(challenges) == responses) > 0.95

both = [ChallengeResponseSet(challenges, device.eval(challenges)) for device in (puf, other)]
assert np.isclose(1 - pufkit.measure(both).uniqueness, np.mean(responses == other.eval(challenges)))

with tempfile.TemporaryDirectory() as folder:
    pufkit.Crps(challenges, responses).save(f"{folder}/ours.npz")
    assert np.array_equal(ChallengeResponseSet.load(f"{folder}/ours.npz").responses.ravel(), responses)
