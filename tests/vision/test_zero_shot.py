import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import rel_entr, softmax

from benchmarks.zero_shot import HELD_OUT
from jaxemo.errors import InputError
from jaxemo.io.feature_files import read_features
from jaxemo.vision import texts, zero_shot
from jaxemo.vision.encoders import weights
from jaxemo.vision.zero_shot import MIKELS, directions, distribution
from tests.tiny_encoders import WIDTH

EMBEDDINGS = np.random.default_rng(0).normal(size=(5, 768))


@pytest.fixture
def no_text_tower(monkeypatch):
    monkeypatch.delenv("JAXEMO_SIGLIP2", raising=False)
    monkeypatch.delattr(texts, "embed_texts")


def test_known_emotions_need_no_text_tower_in_any_spelling(no_text_tower):
    typed = distribution(EMBEDDINGS, ["Sad", "Content", "HAPPY", "surprise", "neutral"])
    plain = distribution(EMBEDDINGS, ["sadness", "contentment", "joy", "surprise", "neutral"])
    assert_array_equal(typed, plain)


def test_the_distribution_is_the_softmax_of_the_directions(no_text_tower):
    vectors, offsets = directions()
    unit = EMBEDDINGS / np.linalg.norm(EMBEDDINGS, axis=1, keepdims=True)
    assert_allclose(distribution(7 * EMBEDDINGS), softmax(unit @ vectors.T + offsets, axis=1))


def test_fewer_emotions_keep_their_odds(no_text_tower):
    pair = distribution(EMBEDDINGS)[:, [MIKELS.index("fear"), MIKELS.index("awe")]]
    assert_allclose(distribution(EMBEDDINGS, ["fear", "awe"]), pair / pair.sum(1, keepdims=True))


def test_an_image_that_matches_ones_own_word_gets_it(tiny):
    words = ["calm", "Misty", "awe"]
    found = distribution(zero_shot.word_vectors([word.lower() for word in words]), words)
    assert found.argmax(1).tolist() == [0, 1, 2]


def test_two_spellings_of_one_emotion_stay_two_words(tiny):
    vectors, _ = directions(["fear", "scared"])
    assert vectors.shape == (2, WIDTH)
    assert not np.allclose(*vectors)


@pytest.mark.parametrize("emotions", [["awe"], "awe", ["awe", " "]])
def test_a_choice_needs_two_words(emotions):
    with pytest.raises(InputError, match="two or more"):
        directions(emotions)


def test_another_encoders_features_are_refused(no_text_tower):
    with pytest.raises(InputError, match="768 columns"):
        distribution(EMBEDDINGS[:, :512])


@pytest.mark.parametrize("name", ["abstract", "flickr_ldl"])
def test_it_beats_the_mean_on_images_it_was_not_fitted_on(data, name, no_text_tower):
    rated = read_features(data / name / "views.npz")
    rated = rated.rows(np.argsort(rated.files)[HELD_OUT])
    votes = rated.labels / rated.labels.sum(1, keepdims=True)
    predicted = distribution(rated.views["siglip2"], rated.emotions)
    assert rel_entr(votes, predicted).sum() < 0.8 * rel_entr(votes, votes.mean(0)).sum()


def test_the_stored_vectors_are_for_the_pinned_weights():
    assert zero_shot._fitted()["weights"] == weights.PUBLISHED["siglip2"].sha256
