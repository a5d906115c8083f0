from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import adjusted_rand_score

from jaxemo import InputError, topics
from jaxemo.topics import feelings

FORMAT_1 = Path(__file__).with_name("format_1")


def mixtures(frame):
    return frame.filter(regex="^(topic|emotion)_").to_numpy()


def test_planted_subjects_and_moods_are_found_under_the_right_names(posts, features, model):
    found = topics.infer(posts, model, features=features)
    assert adjusted_rand_score(found["top_topic"], posts["subject"]) == 1
    assert np.mean(found["top_emotion"] == posts["mood"]) > 0.98
    assert sorted(model.shares("topics"), reverse=True) == model.shares("topics").tolist()
    np.testing.assert_allclose(model.shares("topics"), mixtures(found)[:, :3].mean(0), atol=0.01)
    beach = found[posts["subject"] == "beach"].iloc[0]
    words = set(" ".join(posts["text"][posts["subject"] == "beach"]).split())
    assert set(beach["suggested_topic_words"].split(", ")) <= words
    assert set(model.labels[beach["top_topic"]].split(", ")) <= words
    assert set(model.top_words("emotions")[2]) == {"terrified", "scary", "petrified", "frightening"}


def test_a_post_may_have_only_an_image_only_text_or_nothing(posts, features, model):
    pictured = topics.infer(posts[["id"]], model, features=features)
    assert adjusted_rand_score(pictured["top_topic"], posts["subject"]) > 0.95
    assert np.mean(pictured["top_emotion"] == posts["mood"]) > 0.95
    found = topics.infer(["mournful weeping at the beach", "xyzzy", ""], model)
    assert found["top_emotion"][0] == "sadness"  # Words that no post has had.
    assert found["known_tokens"].tolist() == [3, 0, 0]
    corpus = np.concatenate([part.corpus_mixture for part in model.parts.values()])
    np.testing.assert_allclose(mixtures(found)[1:], [corpus, corpus], atol=1e-6)
    assert found["suggested_topic_words"][1] == ""


def test_vision_only_mixtures_ignore_the_text_but_get_words_from_it(posts, features):
    model = topics.fit(posts, topics=3, emotion_count=3, features=features, modality="vision")
    found = topics.infer(posts, model, features=features)
    other_text = topics.infer(posts.assign(text="pasta fury"), model, features=features)
    pd.testing.assert_frame_equal(found, other_text)
    assert model.emotions == ["0", "1", "2"]
    assert adjusted_rand_score(found["top_emotion"], posts["mood"]) > 0.95
    assert model.labels[found["top_topic"][0]].split(", ")[0] in " ".join(
        posts["text"][posts["subject"] == posts["subject"][0]]
    )


@pytest.mark.parametrize("count", [None, 10])
def test_siglip_names_the_emotions_of_images_without_text(posts, count):
    stored = feelings._stored()
    rows = [stored["names"].tolist().index(mood) for mood in posts["mood"]]
    vectors = stored["directions"][:, :-1]
    noise = np.random.default_rng(0).normal(size=(len(posts), 768))
    features = {"files": posts["id"], "siglip2": (vectors - vectors.mean(0))[rows] + noise}
    model = topics.fit(posts[["id"]], topics=3, emotion_count=count, features=features)
    found = topics.infer(posts[["id"]], model, features=features)
    assert found["top_emotion"].tolist() == posts["mood"].tolist()
    assert model.labels == ["topic 0", "topic 1", "topic 2"]


def test_own_seeds_draw_in_unknown_words_by_their_company(posts, tmp_path):
    foreign = posts.assign(text=posts["text"].str.replace(r"\b(\w)(\w+)", r"\2\1x", regex=True))
    words = {
        mood: " ".join(t.split(maxsplit=6)[6] for t in g)
        for mood, g in foreign.groupby("mood")["text"]
    }
    (tmp_path / "lexicon.txt").write_text("\n".join(" ".join(words.values()).split()))
    seeds = {mood: text.split()[0] for mood, text in words.items()}
    model = topics.fit(foreign, topics=3, seeds=seeds, lexicon=tmp_path / "lexicon.txt")
    for name, listed in zip(model.emotions, model.top_words("emotions", 4), strict=True):
        assert set(listed) == set(words[name].split())


@pytest.mark.parametrize("method", ["lda", "mmlda", "jst"])
def test_the_foundation_models(posts, features, method, tmp_path):
    texts = posts if method == "jst" else posts.assign(text=posts["text"].str.partition(" so ")[0])
    layout = {name: features[name] for name in ("files", "layout")}
    seeds = {"joy": "happy", "fear": "afraid", "anger": "angry"} if method == "jst" else None
    options = {"topics": 3, "method": method, "seeds": seeds, "features": layout}
    topics.fit(texts[:200], tmp_path / "model", **options)
    more = texts.assign(text=texts["text"] + " kayak")
    model = topics.update(tmp_path / "model", more[200:], features=layout)
    found = topics.infer(texts, model, features=layout)
    assert adjusted_rand_score(found["top_topic"], posts["subject"]) > 0.95
    assert (model.visual is not None) == (method == "mmlda")
    if method == "jst":
        for name, words in zip(model.emotions, model.top_words("emotions", 3), strict=True):
            assert set(words) <= set(" ".join(posts["text"][posts["mood"] == name]).split())
    else:
        assert model.emotions == [] and set(found["top_emotion"]) == {""}


def test_both_numbers_can_be_left_to_the_data(posts):
    model = topics.fit(posts, topics="auto", emotion_count="auto")
    assert (len(model.labels), len(model.emotions)) == (3, 3)


def test_updating_learns_new_words_keeps_names_and_skips_old_posts(posts, tmp_path):
    path = tmp_path / "model"
    first = topics.fit(posts[:120], path, topics=3)
    beach = topics.infer(["sand waves"], first)["top_topic"][0]
    topics.rename(path, {beach: "seaside"})
    later = posts.assign(
        text=posts["text"].mask(posts.index >= 120, posts["text"].str.replace("surf", "kayak"))
    )
    updated = topics.update(path, later, path)
    assert len(updated.digests) == 240 and topics.load(path).labels[beach] == "seaside"
    assert updated.frequencies["topics"].sum() == 240 * 5
    assert topics.infer(["kayak"], path)[f"topic_{beach}"][0] > 0.7
    again = topics.update(updated, later)
    np.testing.assert_array_equal(again.words("topics"), updated.words("topics"))


def test_a_saved_model_gives_the_same_results_and_holds_no_post(posts, features, model, tmp_path):
    model.save(tmp_path / "model")
    loaded = topics.load(tmp_path / "model")
    assert loaded.describe() == model.describe()
    pd.testing.assert_frame_equal(
        *(topics.infer(posts, m, features=features) for m in (loaded, model))
    )
    assert all(not len(part.mixtures) for part in model.parts.values())


def test_a_format_1_model_still_opens():
    posts = pd.DataFrame(
        {"id": ["a", "b"], "text": ["sand waves, so glad", "not glad of the taxi"]}
    )
    features = {"files": ["a", "b"], "layout": np.eye(2), "siglip2": np.eye(2, 768)}
    found = topics.infer(posts, FORMAT_1 / "model", features=features)
    expected = pd.read_csv(FORMAT_1 / "expected.csv")
    np.testing.assert_allclose(mixtures(found), mixtures(expected), atol=1e-4)
    assert topics.load(FORMAT_1 / "model").labels[0] == "first"


def test_images_become_visual_words_and_faults_in_them_are_named(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(8):
        pixels = rng.integers(60, size=(32, 32, 3)) + 190 * (number % 2)
        Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / f"{number}.png")
    (tmp_path / "bad.png").write_text("not an image")
    names = [f"{number}.png" for number in range(8)] + ["0.png", "", "bad.png", "gone.png"]
    table = tmp_path / "posts.csv"
    pd.DataFrame({"id": range(12), "image": names}).to_csv(table, index=False)
    options = {"topics": 2, "views": "tiny_image"}
    with pytest.raises(InputError, match=r"line 13: the image 'gone\.png' of post '11' is missing"):
        topics.fit(table, **options)
    model = topics.fit(table, skip_unreadable=True, **options)
    found = topics.infer(table, model, skip_unreadable=True)
    assert found["known_tokens"].tolist() == [128] * 9 + [0] * 3
    assert adjusted_rand_score(found["top_topic"][:9], np.arange(9) % 2) == 1


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        (["the and", "of"], {}, "the vocabulary is empty"),
        (["sand waves", "taxi"], {"topics": 4}, r"more topics \(4\) than words: there are only 3"),
        (["sand"], {"doc_pior": 1}, "Did you mean 'doc_prior'"),
        (["sand"], {"doc_prior": -1}, "doc_prior must be a positive number"),
        (["sand"], {"topics": 2.5}, "whole number or auto"),
        (["sand"], {"modality": "vision"}, "names no images"),
        (["sand"], {"seeds": "plutchik", "emotion_count": 3}, "8 emotions are seeded"),
        (["sand"], {"method": "lda", "emotion_count": 3}, "lda has no emotions"),
        (["sand"], {"topics": 1, "features": {"files": ["x"], "v": [[1]]}}, "no row for any post"),
    ],
)
def test_bad_input_is_named(texts, options, cause):
    with pytest.raises(InputError, match=cause):
        topics.fit(texts, **options)


def test_an_unknown_text_heading_is_not_taken_for_posts_without_text():
    with pytest.raises(InputError, match="no text column: it has id, image, caption"):
        topics.fit(pd.DataFrame({"id": [1], "image": ["a.png"], "caption": ["sand"]}))


@pytest.mark.parametrize("seeds", [None, "none"])
def test_posts_without_emotion_words_still_get_topics(posts, seeds, tmp_path, caplog):
    plain = posts.assign(text=posts["text"].str.partition(" so ")[0])
    topics.fit(plain, tmp_path / "model", topics=3, seeds=seeds)
    assert "No post has an emotion word" in caplog.text
    found = topics.infer(posts, topics.update(tmp_path / "model", posts[:9]))
    assert adjusted_rand_score(found["top_topic"], posts["subject"]) == 1
