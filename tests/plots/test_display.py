import numpy as np
from PIL import Image

import jaxemo
from jaxemo.plots import display, palette
from jaxemo.retrieval import store

MARKUP = '<script>"x"</script>'
ESCAPED = "&lt;script&gt;&quot;x&quot;&lt;/script&gt;"


def assert_text_stays_text(html):
    assert ESCAPED in html
    assert "<script" not in html


def test_a_model_and_its_prediction():
    features = {"files": [MARKUP, *"abcdefghijk"], MARKUP: np.arange(12.0)[:, None]}
    model = jaxemo.fit(features, [[3, 1]] * 12, emotions=["awe", MARKUP], method="mean")
    prediction = display.prediction_html(jaxemo.predict(features, model))
    for html in (display.model_html(model), prediction):
        assert_text_stays_text(html)
        assert f"width:75.00%;background:{palette.colours(['awe'])[0]}" in html
    assert "and 2 more" in prediction


def test_an_index_and_its_results(tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.png")
    strings = {"ids": [MARKUP, "b"], "texts": ["", MARKUP], "paths": ["a.png", ""]}
    about = store.Description(emotions=["awe", MARKUP])
    index = store.assemble(about, strings, {"distribution": np.full((2, 2), 0.5)}, tmp_path)
    html = jaxemo.search(index, emotion=MARKUP)._repr_html_()
    assert_text_stays_text(html)
    assert_text_stays_text(index._repr_html_())
    assert html.count("data:image/jpeg") == 1
