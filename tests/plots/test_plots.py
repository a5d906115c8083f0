from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_hex, to_rgb
from PIL import Image
from skimage.color import deltaE_ciede2000, rgb2lab

from jaxemo import plots
from jaxemo.errors import InputError
from jaxemo.plots import palette

MIKELS = ["amusement", "anger", "awe", "contentment", "disgust", "excitement", "fear", "sadness"]
PLUTCHIK = ["joy", "trust", "fear", "surprise", "sadness", "disgust", "anger", "anticipation"]
# Linear RGB as seen with each dichromacy (Machado, Oliveira and Fernandes, 2009).
VISIONS = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
IMAGE = np.zeros((4, 6, 3), np.uint8)


def bars(axes):
    labels = [label.get_text() for label in axes.get_yticklabels()]
    drawn = [(bar.get_width(), to_hex(bar.get_facecolor())) for bar in axes.patches]
    return dict(zip(labels, drawn, strict=True))


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("emotions", [MIKELS, PLUTCHIK])
def test_colours_stay_apart_under_colour_blindness(emotions, vision):
    linear = np.array([to_rgb(colour) for colour in palette.colours([*emotions, "neutral"])]) ** 2.2
    seen = rgb2lab((linear @ np.transpose(VISIONS[vision])).clip(0, 1) ** (1 / 2.2))
    assert min(deltaE_ciede2000(a, b) for a, b in combinations(seen, 2)) > 8


def test_any_names_get_different_colours_whatever_their_order():
    names = [*MIKELS, "joy", *(f"label_{i}" for i in range(60))]
    colours = palette.colours(names)
    assert len(set(colours)) == len(names)
    assert palette.colours(names[::-1]) == colours[::-1]
    assert colours[:8] == palette.colours(MIKELS)


def test_distributions_put_each_share_and_vote_at_its_emotion():
    figure = plots.distributions([IMAGE], [[0.75, 0.25]], ["fear", "awe"], truth=[[1, 9]])
    fear, awe = palette.colours(["fear", "awe"])
    assert list(bars(figure.axes[1]).items()) == [("awe", (0.25, awe)), ("fear", (0.75, fear))]
    assert figure.axes[1].lines[0].get_xdata().tolist() == [0.9, 0.1]


def test_the_explanation_shows_weights_and_examples():
    examples = [(IMAGE, 0.4, [3, 1])]
    figure = plots.explanation(IMAGE, [0.5, 0.5], ["fear", "awe"], {"gist": 0.2}, examples)
    assert bars(figure.axes[2])["gist"][0] == 0.2
    assert figure.axes[3].get_title() == "40% of the prediction"


def test_the_map_shades_by_share_of_the_topic_and_prints_counts():
    axes = plots.topic_emotion_map([[1, 3], [0, 0]], ["sea", "city"], ["fear", "joy"]).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["joy", "fear"]
    assert axes.collections[0].get_array().tolist() == [[0.75, 0.25], [0, 0]]
    assert [text.get_text() for text in axes.texts] == ["3", "1"]


def test_top_words_take_their_emotions_colour():
    axes = plots.top_words({"joy": {"glad": 0.3}}, emotions=True).axes[0]
    assert bars(axes) == {"glad": (0.3, palette.colours(["joy"])[0])}


def test_odd_text_is_drawn_as_text_and_settings_are_left_alone(tmp_path):
    before, odd = dict(matplotlib.rcParams), "$\\nope^$ 猫\x00"
    Image.fromarray(IMAGE).save(tmp_path / "a.png")
    figure = plots.distributions([tmp_path / "a.png"], [[1, 1]], [odd, "b"], titles=[odd])
    plots.save(figure, tmp_path / "plot.svg")
    assert (tmp_path / "plot.svg").read_text("utf-8").count("$\\nope^$") == 2
    assert dict(matplotlib.rcParams) == before


def test_wrong_shapes_are_named():
    with pytest.raises(InputError, match="each of the 2 emotions"):
        plots.distributions([IMAGE], [[1, 2, 3]], ["a", "b"])
    with pytest.raises(InputError, match="1 to 200 images"):
        plots.contact_sheet([None] * 201, np.ones((201, 1)), ["a"])
