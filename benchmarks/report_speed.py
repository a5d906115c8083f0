"""How long `index` and `report` take, and how a report of 10,000 images behaves in Chromium.

    python -m benchmarks.report_speed

The images are distinct crops of flickr_ldl's photos. The model uses a cheap handcrafted view, so
that the encoder, which benchmarks of its own time, does not hide the rest.
"""

import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

import jaxemo
from benchmarks.harness import data_folder, record
from benchmarks.search_speed import command
from jaxemo.vision import threads

SIZES = (100, 10_000)
# Frame times in milliseconds while the page scrolls by this many pixels a frame.
SCROLL = """step => new Promise(done => {
  const times = [];
  const frame = now => {
    times.push(now);
    scrollBy(0, step);
    if (times.length < 240) requestAnimationFrame(frame);
    else done(times.slice(1).map((time, i) => time - times[i]));
  };
  requestAnimationFrame(frame);
})"""
# Milliseconds from a change of the gallery's filters to the frame that shows it.
CHANGE = """changes => new Promise(done => {
  const start = performance.now();
  change(changes);
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
})"""
PICTURES_SHOWN = "() => document.images.length && [...document.images].every(i => i.naturalWidth)"


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def write_crops(photos, folder, numbers):
    def write(number):
        margin = number // len(photos) + 1
        with Image.open(photos[number % len(photos)]) as image:
            crop = image.crop((margin, 0, image.width, image.height - margin))
            crop.save(folder / f"photo {number}.jpg", quality=85)

    folder.mkdir(exist_ok=True)
    with threads.workers() as pool:
        list(pool.map(write, numbers))


def prepare(source, photos, folder):
    model = folder / "model"
    jaxemo.fit(source / "images", source / "ground_truth.txt", views="elements", out=model)
    for count in SIZES:
        write_crops(photos, folder / f"images-{count}", range(count))
    time.sleep(2)  # Younger files are always read again.
    return model


def commands(photos, model, folder, count):
    images, index, report = (folder / f"{name}-{count}" for name in ("images", "index", "report"))
    shell_index = ("index", images, "--model", model, "--no-embeddings", "--out", index)
    figures = {
        "index, shell": seconds(command, *shell_index),
        "index again, shell": seconds(command, *shell_index),
        "index again, Python": seconds(jaxemo.index, images, index, model=model, embeddings=False),
    }
    write_crops(photos, images, range(count, count + 10))
    return figures | {
        "index 10 more, shell": seconds(command, *shell_index),
        "report, shell": seconds(command, "report", index, "--out", report),
        "report again, shell": seconds(command, "report", index, "--out", report),
        "report again, Python": seconds(jaxemo.report, index, report),
    }


def in_browser(report):
    program = shutil.which(os.environ.get("JAXEMO_BROWSER", "chromium"))
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
        opening = seconds(page.goto, report.as_uri()) + seconds(
            page.wait_for_function, PICTURES_SHOWN
        )
        figures = {"open, with the first pictures, ms": 1000 * opening}
        for step in (20, 60):
            frames = np.array(page.evaluate(SCROLL, step))
            figures[f"scrolling {60 * step} px/s"] = {
                "frames per second": 1000 / frames.mean(),
                "slowest frame, ms": frames.max(),
            }
        changes = {"filter": {"emotion": 0}, "sort": {"sort": "divided"}, "words": {"words": "12"}}
        return figures | {f"{name}, ms": page.evaluate(CHANGE, c) for name, c in changes.items()}


def main():
    source = data_folder() / "flickr_ldl"
    photos = sorted((source / "images").iterdir())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["JAXEMO_CACHE"] = str(folder / "cache")
        model = prepare(source, photos, folder)
        figures = {f"{n} images, s": commands(photos, model, folder, n) for n in SIZES}
        figures["10000 images in Chromium"] = in_browser(folder / "report-10000" / "index.html")
    record("report_speed", figures)


if __name__ == "__main__":
    main()
