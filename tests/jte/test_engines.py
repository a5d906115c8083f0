"""One contract for the three engines, and what only the default one does."""

import jax
import numpy as np
import pytest
from scipy import sparse

from jaxemo import InputError, jte
from jaxemo.jte import driver, fitting, variational

KEY = jax.random.key(0)
SKEWED = [0.4, 0.25, 0.15, 0.1, 0.1]


def assert_same(first, second, **tolerance):
    for a, b in zip(jax.tree.leaves(first), jax.tree.leaves(second), strict=True):
        np.testing.assert_allclose(a, b, **({"rtol": 0} | tolerance))


@pytest.fixture
def compiled(monkeypatch):
    monkeypatch.setattr(variational, "EAGER_CELLS", 0)


@pytest.mark.parametrize("engine", jte.ENGINES)
def test_recovers_planted_components_and_resumes_exactly(plant, engine, tmp_path, monkeypatch):
    truth = plant(corpus=SKEWED)
    options = {"engine": engine, "learn_corpus": True, "weights": {"vision": 0.5}}
    engine_type = fitting._engine_type(engine)
    step, engines, steps = engine_type.step, [], []

    def record(self, state, number):
        # All runs use the first engine, whose program is already compiled.
        engines.append(self)
        steps.append(number)
        monkeypatch.setattr(driver, "CHECKPOINT_SECONDS", 1e9)
        return step(engines[0], state, number)

    monkeypatch.setattr(engine_type, "step", record)
    monkeypatch.setattr(driver, "CHECKPOINT_SECONDS", 0)  # Only the first step is saved.
    fitted = jte.fit(KEY, truth.counts, 5, checkpoint=tmp_path, **options)

    order, distances = truth.matched(fitted)
    assert fitted.converged
    assert distances.max() < 0.12
    assert np.abs(fitted.mixtures[:, order] - truth.mixtures).sum(1).mean() / 2 < 0.1
    assert np.abs(fitted.corpus_mixture[order] - SKEWED).max() < 0.05
    for rows in (fitted.mixtures, *fitted.words.values()):
        np.testing.assert_allclose(rows.sum(1), 1, atol=1e-5)

    steps.clear()
    assert_same(jte.fit(KEY, truth.counts, 5, checkpoint=tmp_path, **options), fitted)
    assert steps[0] == 1


@pytest.mark.parametrize("engine", jte.ENGINES)
def test_the_printed_form_with_a_learned_mapping_finds_each_streams_components(plant, engine):
    truth = plant(components=3, posts=200)
    fitted = jte.fit(KEY, truth.counts, 3, engine=engine, coupled=False, learn_mapping=True)
    assert truth.matched(fitted)[1].max() < 0.15
    assert np.diag(fitted.mapping["text"]).min() > 0.8


def test_one_key_gives_one_result_and_another_key_another(plant):
    counts = plant().counts
    first = jte.fit(KEY, counts, 8)
    assert_same(jte.fit(KEY, counts, 8), first)
    assert not np.allclose(jte.fit(jax.random.key(1), counts, 8).mixtures, first.mixtures)


def test_the_result_is_a_fixed_point_of_the_textbook_update():
    counts = np.random.default_rng(0).poisson(0.5, (12, 9))
    fitted = jte.fit(KEY, {"text": counts}, 3, 0.3, 0.2, tolerance=0, max_steps=400)
    from_posts = fitted.mixtures * (counts.sum(1, keepdims=True) + 0.9)
    from_words = fitted.posterior.words["text"]
    rebuilt = np.full((3, 9), 0.2)
    for post, word in zip(*counts.nonzero(), strict=True):
        own = np.zeros(3)
        for _ in range(200):
            odds = (from_posts[post] - own) * (from_words[:, word] - own) / from_words.sum(1)
            own += 0.1 * (odds / odds.sum() - own)
        rebuilt[:, word] += counts[post, word] * own
    np.testing.assert_allclose(rebuilt, from_words, atol=2e-3)
    assert not fitted.converged


@pytest.mark.parametrize("options", [{}, {"coupled": False, "learn_mapping": True}])
def test_compiled_and_eager_updates_agree(plant, options, monkeypatch):
    counts = plant().counts
    eager = jte.fit(KEY, counts, 5, weights={"text": 0.7}, **options)
    inferred = jte.infer(eager, counts)
    monkeypatch.setattr(variational, "EAGER_CELLS", 0)
    assert_same(jte.fit(KEY, counts, 5, weights={"text": 0.7}, **options)[:3], eager[:3], atol=1e-3)
    np.testing.assert_allclose(jte.infer(eager, counts), inferred, atol=1e-4)


def test_a_compiled_fit_resumes_exactly(plant, compiled, tmp_path, monkeypatch):
    counts = plant().counts
    whole = jte.fit(KEY, counts, 5, max_steps=3)
    monkeypatch.setattr(driver, "CHECKPOINT_SECONDS", 0)
    step = variational.Variational.step

    def killed(self, state, number):
        if number == 1:
            raise KeyboardInterrupt
        return step(self, state, number)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(variational.Variational, "step", killed)
        jte.fit(KEY, counts, 5, max_steps=3, checkpoint=tmp_path)
    monkeypatch.setattr(driver, "CHECKPOINT_SECONDS", 1e9)
    assert len(list(tmp_path.iterdir())) == 1
    assert_same(jte.fit(KEY, counts, 5, max_steps=3, checkpoint=tmp_path), whole)
    other = plant(seed=1).counts
    unbroken = jte.fit(KEY, other, 5, max_steps=3)
    assert_same(jte.fit(KEY, other, 5, max_steps=3, checkpoint=tmp_path), unbroken)


def test_seeds_fix_the_order_of_components(plant):
    truth = plant()
    seeds = np.full((5, 120), 0.01)
    np.put_along_axis(seeds, jte.measures.top_words(truth.words["text"], 3), 10, axis=1)
    fitted = jte.fit(KEY, truth.counts, 5, word_prior={"text": seeds})
    assert truth.matched(fitted)[0].tolist() == [0, 1, 2, 3, 4]


def test_a_weight_decides_which_of_two_unrelated_streams_is_explained(plant):
    text, vision = plant(3, seed=1), plant(3, seed=2)
    counts = {"text": text.counts["text"], "vision": vision.counts["vision"]}
    for weights, truth in (({"vision": 0.02}, text), ({"text": 0.02}, vision)):
        mixtures = jte.fit(KEY, counts, 3, weights=weights).mixtures
        assert np.corrcoef(mixtures.T, truth.mixtures.T)[:3, 3:].max(1).min() > 0.9
    assert jte.choose_weights(KEY, counts, "text", components=3)["vision"] <= 0.5


def test_a_stream_that_helps_keeps_its_weight(plant):
    counts = plant(streams={"text": (120, 4), "vision": (60, 16)}).counts
    assert jte.choose_weights(KEY, counts, "text", components=5) == {"text": 1, "vision": 0.25}


def test_inference_treats_each_post_alone(plant, monkeypatch):
    truth = plant(corpus=SKEWED)
    fitted = jte.fit(KEY, {s: m[:300] for s, m in truth.counts.items()}, 5, learn_corpus=True)
    new = {name: matrix[300:] for name, matrix in truth.counts.items()}
    mixtures = jte.infer(fitted, new)
    assert np.abs(mixtures[:, truth.matched(fitted)[0]] - truth.mixtures[300:]).mean() < 0.04
    alone = jte.infer(fitted, {name: matrix[[7]] for name, matrix in new.items()})
    np.testing.assert_allclose(alone[0], mixtures[7], atol=1e-5)
    monkeypatch.setattr(fitting, "INFER_CELLS", 2000)
    np.testing.assert_allclose(jte.infer(fitted, new), mixtures, atol=1e-5)
    assert np.abs(jte.infer(fitted, {"vision": new["vision"]}) - mixtures).mean() < 0.05
    empty = jte.infer(fitted, {"text": sparse.csr_array((2, 120))})
    np.testing.assert_allclose(empty, [fitted.corpus_mixture] * 2, atol=1e-6)
    assert jte.infer(fitted, {"text": sparse.csr_array((0, 120))}).shape == (0, 5)


def test_updating_comes_close_to_fitting_everything(plant):
    truth = plant(posts=800)
    halves = [
        {s: m[rows] for s, m in truth.counts.items()} for rows in np.split(np.arange(800), [60])
    ]
    first = jte.fit(KEY, halves[0], 5)
    both = jte.update(KEY, first, halves[1])
    whole = jte.fit(KEY, truth.counts, 5)
    assert truth.matched(both)[0].tolist() == truth.matched(first)[0].tolist()
    assert truth.matched(both)[1].mean() < truth.matched(first)[1].mean() / 2
    assert truth.matched(both)[1].mean() < truth.matched(whole)[1].mean() + 0.01


def test_a_large_sorted_corpus_is_cut_into_fair_batches(plant, monkeypatch):
    truth = plant(posts=900)
    rows = np.argsort(truth.mixtures.argmax(1))
    monkeypatch.setattr(fitting, "BATCH_CELLS", 25_000)
    fitted = jte.fit(KEY, {name: matrix[rows] for name, matrix in truth.counts.items()}, 5)
    order, distances = truth.matched(fitted)
    assert distances.max() < 0.08
    assert np.abs(fitted.mixtures[:, order] - truth.mixtures[rows]).mean() < 0.04


def test_batches_from_disk_equal_those_in_memory_and_resume(plant, tmp_path, monkeypatch):
    batches = [{s: m[i::2] for s, m in plant().counts.items()} for i in range(2)]
    folder = jte.BatchFolder(tmp_path / "batches")
    for batch in batches:
        folder.append(batch)
    options = {"components": 5, "learn_corpus": True, "checkpoint": tmp_path / "state"}
    fitted = jte.fit(KEY, folder, **options)
    assert_same(fitted, jte.fit(KEY, batches, 5, learn_corpus=True))
    monkeypatch.delattr(variational.Variational, "step")
    assert_same(jte.fit(KEY, folder, **options), fitted)


@pytest.mark.parametrize("planted", [3, 10, 20])
def test_the_planted_number_is_found(plant, planted):
    counts = plant(planted, posts=40 * planted + 200, streams={"text": (400, 30)}).counts
    assert abs(jte.choose_components(KEY, counts) - planted) <= 0.2 * planted


@pytest.mark.parametrize(
    ("counts", "options", "cause"),
    [
        (np.ones((2, 2)), {}, "stream's name"),
        ({"a": np.ones((2, 2)), "b": np.ones((3, 2))}, {}, "one row per post"),
        ({"a": -np.ones((2, 2))}, {}, "negative"),
        ({"a": np.zeros((2, 2))}, {}, "no tokens"),
        ({"a": np.ones((2, 2))}, {"components": 0}, "components must be positive"),
        ({"a": np.ones((2, 2))}, {"word_prior": {"a": np.ones((3, 3))}}, r"needs \(20, 2\)"),
        ({"a": np.ones((2, 2))}, {"weights": {"b": 1}}, "unknown stream 'b'"),
        ({"a": np.ones((2, 2))}, {"engine": "gibs"}, "Did you mean 'gibbs'"),
    ],
)
def test_bad_input_is_named(counts, options, cause):
    with pytest.raises(InputError, match=cause):
        jte.fit(KEY, counts, **options)
