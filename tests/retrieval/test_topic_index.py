import numpy as np
import pandas as pd
import pytest

import jaxemo
from jaxemo import topics
from jaxemo.errors import InputError

SEA, CITY = "wave sand beach boat joy", "street tram tower bridge fear"


@pytest.fixture(scope="module")
def posts():
    captions = [(SEA, CITY)[row % 2] for row in range(40)]
    return pd.DataFrame({"id": [f"p{row}" for row in range(41)], "caption": [*captions, ""]})


@pytest.fixture(scope="module")
def model(posts):
    return topics.fit(posts, topics=2, text_columns="caption")


def test_the_index_holds_what_infer_says_of_the_models_own_columns(posts, model):
    held, inferred = jaxemo.index(posts, topics_model=model).frame(), topics.infer(posts, model)
    columns = ["topic_0", "topic_1", *(f"emotion_{name}" for name in model.emotions)]
    assert held[columns][:40].to_numpy() == pytest.approx(inferred[columns][:40].to_numpy())
    assert held[columns][40:].isna().all(axis=None)


def test_posts_are_found_by_topic_and_emotion_after_an_update(posts, model, tmp_path):
    model.save(saved := tmp_path / "model")
    jaxemo.index(posts[:10], out := tmp_path / "index", topics_model=saved)
    index = jaxemo.index(posts, out, topics_model=saved)
    fresh = jaxemo.index(posts, topics_model=model)
    np.testing.assert_allclose(index.arrays["topics"], fresh.arrays["topics"], atol=1e-3)
    sea = next(n for n, words in enumerate(index.about.topic_words) if "wave" in words)
    for query in ({"topic": sea}, {"emotion": "joy"}):
        assert sorted(jaxemo.search(out, **query).rows) == list(range(0, 40, 2))


def test_a_model_of_words_refuses_images_alone(model):
    with pytest.raises(InputError, match="knows only words"):
        jaxemo.index({"gist": np.ones((2, 3))}, topics_model=model)


def test_a_notebook_shows_its_words_and_names_as_text(model):
    html = model.renamed({0: "<i>sea</i>"})._repr_html_()
    assert "&lt;i&gt;sea" in html
    assert all(word in html for word in ("wave", "tram", "joy"))
