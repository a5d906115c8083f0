import os
import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image

import jaxemo
from jaxemo.retrieval import store

HOSTILE = "</script><img src=x onerror=alert(1)>\"'&amp;\u2028=1+1"


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def posts(tmp_path_factory):
    """An index of 60 posts under both models. The last has no image, and post 1 is hostile."""
    folder = tmp_path_factory.mktemp("private-folder")
    random, count = np.random.default_rng(0), 60
    files = [f"{row}.jpg" for row in range(count - 1)]
    exif = Image.Exif()
    exif[ExifTags.Base.Artist], exif[ExifTags.Base.Orientation] = "Secret Artist", 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (48.0, 51.0, 30.0)}
    for name in files:
        image = Image.new("RGB", (64, 48), tuple(random.integers(256, size=3)))
        image.save(folder / name, exif=exif, comment="Secret Comment")
    texts = [f"{('Café morning', 'my dogs', 'hotdog 東京タワー')[row % 3]}" for row in range(count)]
    ids = [f"post {row}" for row in range(count)]
    ids[1], texts[1], ids[2] = HOSTILE, HOSTILE, str(folder / "2.jpg")

    def mixtures(width):
        return random.dirichlet(np.full(width, 0.5), count).astype(np.float32)

    arrays = {
        "distribution": mixtures(3),
        "disagreement": random.random(count, np.float32),
        "novelty": random.random(count, np.float32),
        "weights": np.tile([0.25, 0.75], (count, 1)),
        "examples": np.tile([2, 0, 1], (count, 1)),
        "shares": np.tile([0.5, 0.2, 0.0], (count, 1)),
        "training_votes": np.array([[0.1, 0.9, 0], [0, 0, 1], [0.7, 0.3, 0]]),
        "topics": mixtures(3),
        "topic_emotions": mixtures(2),
    }
    about = store.Description(
        title=HOSTILE,
        noun="post",
        emotions=["sadness", "awe", HOSTILE],
        method="wmmssl",
        views=["gist", HOSTILE],
        topics=["sea", "city", HOSTILE],
        topic_words=[["wave", "sand"], ["street"], [HOSTILE]],
        topic_emotions=["fear", "joy"],
        emotion_words=[["scary"], ["glad", "yay"]],
    )
    strings = {"ids": ids, "texts": texts, "files": [*files, ""], "paths": [*files, ""]}
    strings["training_files"] = ["0.jpg", "1.jpg", str(folder / "2.jpg")]
    return store.assemble(about, strings, arrays, folder, folder)


@pytest.fixture(scope="session")
def report(posts, tmp_path_factory):
    """The report of `posts`, moved after it was written, as when it is sent to someone."""
    folder = tmp_path_factory.mktemp("reports")
    jaxemo.report(posts, folder / "written")
    return (folder / "written").rename(folder / "moved #1") / "index.html"


@pytest.fixture(scope="module")
def browser():
    chosen = os.environ.get("JAXEMO_BROWSER")
    names = [chosen] if chosen else ["chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        assert not chosen, f"JAXEMO_BROWSER names {chosen}, which is not installed"
        pytest.skip("no browser: install Chromium, or name a browser in JAXEMO_BROWSER")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for all tests, and everything that went wrong in it."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    return page, faults


@pytest.fixture
def page(tab, report):
    """The report, freshly opened. A script error, an alert or use of the network fails the test."""
    page, faults = tab
    faults.clear()
    page.set_viewport_size({"width": 1200, "height": 800})
    page.goto(report.as_uri())
    yield page
    assert not faults
