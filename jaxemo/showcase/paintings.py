"""Generated paintings, and simulated viewers whose feelings follow their colours and shapes."""

import colorsys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFilter

from jaxemo.io.tables import write_csv
from jaxemo.vision.emotion_words import MIKELS

WIDTH, HEIGHT = 480, 360
VIEWERS = 20
Colour = tuple[int, ...]
Paint = Callable[[], Colour]


class Mood(NamedTuple):
    hues: tuple[float, ...]
    saturation: float
    brightness: float
    feelings: dict[str, float]  # Logits.


MOODS = (
    Mood((0.14, 0.92, 0.5, 0.3), 0.6, 0.98, {"amusement": 2.4, "excitement": 1.3}),
    Mood((0.3, 0.42, 0.52), 0.35, 0.88, {"contentment": 2.6, "awe": 0.6}),
    Mood((0.62, 0.74, 0.11), 0.75, 0.72, {"awe": 2.6, "excitement": 0.7}),
    Mood((0.07, 0.12, 0.95), 0.92, 1.0, {"excitement": 2.5, "amusement": 0.8}),
    Mood((0.0, 0.98, 0.03), 0.95, 0.62, {"anger": 2.6, "fear": 0.9}),
    Mood((0.75, 0.68, 0.0), 0.55, 0.22, {"fear": 2.6, "sadness": 0.9}),
    Mood((0.58, 0.62), 0.22, 0.52, {"sadness": 2.7, "contentment": 0.3}),
    Mood((0.17, 0.22, 0.1), 0.75, 0.46, {"disgust": 2.6, "sadness": 0.5}),
)


def generate(folder: Path, count: int = 160, seed: int = 0) -> None:
    """Write `images/`, their simulated `votes.csv`, and what each shows in `subjects.csv`."""
    (folder / "images").mkdir(parents=True)
    votes, subjects = [], []
    for number in range(count):
        random = np.random.default_rng([seed, number])
        subject = list(SUBJECTS)[random.integers(len(SUBJECTS))]
        image, feelings = _painting(random, subject, MOODS[number % len(MOODS)])
        name = f"{subject}_{number:03d}.jpg"
        image.save(folder / "images" / name, quality=90)
        votes.append([name, *random.multinomial(VIEWERS, feelings)])
        subjects.append([name, subject])
    write_csv(pd.DataFrame(votes, columns=["file", *MIKELS]), folder / "votes.csv")
    write_csv(pd.DataFrame(subjects, columns=["file", "subject"]), folder / "subjects.csv")


def _painting(
    random: np.random.Generator, subject: str, mood: Mood
) -> tuple[Image.Image, np.ndarray]:
    accent, accent_share = MOODS[random.integers(len(MOODS))], random.uniform(0, 0.35)

    def paint(source: Mood | None = None) -> Colour:
        source = source or (accent if random.random() < accent_share else mood)
        hue = (random.choice(source.hues) + random.normal(0, 0.015)) % 1
        tone = np.clip(random.normal((source.saturation, source.brightness), 0.1), 0.03, 1)
        return tuple(round(255 * channel) for channel in colorsys.hsv_to_rgb(hue, *tone))

    # Drawn at twice the size, because Pillow does not smooth edges.
    sky = np.linspace(paint(mood), paint(mood), 2 * HEIGHT).astype(np.uint8)
    image = Image.fromarray(sky[:, None]).resize((2 * WIDTH, 2 * HEIGHT))
    draw_subject, shape_feelings = SUBJECTS[subject]
    draw_subject(ImageDraw.Draw(image, "RGBA"), random, paint)
    parts = (1 - accent_share, mood.feelings), (accent_share, accent.feelings), (1, shape_feelings)
    logits = [1.3 * sum(share * each.get(name, 0) for share, each in parts) for name in MIKELS]
    odds = np.exp(logits + random.normal(0, 0.2, len(MIKELS)))
    return image.reduce(2).filter(ImageFilter.SMOOTH), odds / odds.sum()


def _points(random: np.random.Generator, count: int) -> np.ndarray:
    return random.uniform(0, (2 * WIDTH, 2 * HEIGHT), (count, 2))


def _sea(draw: ImageDraw.ImageDraw, random: np.random.Generator, paint: Paint) -> None:
    draw.circle((random.uniform(150, 800), random.uniform(90, 200)), 70, (*paint(), 230))
    x = np.linspace(0, 2 * WIDTH, 80)
    for level in np.linspace(random.uniform(240, 340), 660, 7):
        y = level + random.uniform(8, 26) * np.sin(
            x / random.uniform(40, 90) + random.uniform(0, 6)
        )
        _fill_below(draw, x, y, (*paint(), 200))


def _mountains(draw: ImageDraw.ImageDraw, random: np.random.Generator, paint: Paint) -> None:
    for level in (230, 350, 470, 590):
        x = np.linspace(0, 2 * WIDTH, random.integers(7, 13))
        y = level + random.uniform(20, 130, len(x)) * (-1) ** np.arange(len(x))
        _fill_below(draw, x, y, (*paint(), 235))


def _city(draw: ImageDraw.ImageDraw, random: np.random.Generator, paint: Paint) -> None:
    for left in random.uniform(-40, 2 * WIDTH, 20):
        top, width, light = random.uniform(130, 520), random.uniform(70, 130), (*paint(), 220)
        draw.rectangle((left, top, left + width, 2 * HEIGHT), paint())
        for y in np.arange(top + 18, 2 * HEIGHT, 40):
            for x in np.arange(left + 12, left + width - 20, 28):
                draw.rectangle((x, y, x + 12, y + 20), light)


def _garden(draw: ImageDraw.ImageDraw, random: np.random.Generator, paint: Paint) -> None:
    for centre in _points(random, 20):
        radius, petals = random.uniform(22, 52), (*paint(), 215)
        for turn in np.arange(6) * np.pi / 3 + random.uniform(0, 1):
            petal = centre + radius * np.array([np.cos(turn), np.sin(turn)])
            draw.circle(petal.tolist(), 0.62 * radius, petals)
        draw.circle(centre.tolist(), 0.5 * radius, paint())


def _storm(draw: ImageDraw.ImageDraw, random: np.random.Generator, paint: Paint) -> None:
    for centre in _points(random, 55):
        corners = centre + random.normal(0, 1, (3, 2)) @ np.array([[150, -110], [25, 30]])
        draw.polygon(corners.ravel().tolist(), (*paint(), 205))


def _fill_below(draw: ImageDraw.ImageDraw, x: np.ndarray, y: np.ndarray, colour: Colour) -> None:
    draw.polygon([*zip(x, y, strict=True), (2 * WIDTH, 2 * HEIGHT), (0, 2 * HEIGHT)], colour)


SUBJECTS = {
    "sea": (_sea, {"contentment": 0.7, "sadness": 0.2}),
    "mountains": (_mountains, {"awe": 0.9}),
    "city": (_city, {"excitement": 0.6}),
    "garden": (_garden, {"amusement": 0.7, "contentment": 0.3}),
    "storm": (_storm, {"anger": 0.6, "fear": 0.7}),
}
