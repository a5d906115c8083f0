"""Simulated posts about the demo's paintings, and a topic model of them."""

from pathlib import Path

import numpy as np
import pandas as pd

from jaxemo import topics
from jaxemo.io.tables import read_table, write_csv

SUBJECT_WORDS = {
    "sea": "sea waves beach tide sail harbour coast horizon surf island",
    "mountains": "mountains peak summit ridge valley trail glacier climb slope cabin",
    "city": "city skyline towers streets windows traffic downtown rooftops bridge subway",
    "garden": "garden flowers petals blossom lawn roses meadow bees spring leaves",
    "storm": "storm thunder lightning clouds rain wind gale downpour hail weather",
}
FEELING_WORDS = {
    "amusement": "funny playful hilarious cheerful 😂",
    "anger": "furious angry enraged hostile 😡",
    "awe": "astonished amazed speechless astounded 😮",
    "contentment": "safe grateful reassured trusting peaceful",
    "disgust": "disgusting gross revolting filthy 🤢",
    "excitement": "excited eager hopeful enthusiastic optimistic",
    "fear": "scary terrified creepy frightening 😱",
    "sadness": "gloomy lonely depressing heartbroken 😢",
}
SENTENCES = (
    "The {} and the {} by the {}: {}, even {}. #{} #{}",
    "{}, {} and {}... so {} and {}! #{} #{}",
    "Only {} and {} here, and more {}. Quite {}, quite {} #{} #{}",
)
FIRST_DAY, DAYS = "2024-01-01", 182


def run(out: Path, images: Path, seed: int = 0) -> tuple[Path, Path]:
    """Write `posts.csv` for the paintings in `images`, and fit `topics-model` to it."""
    table, model = out / "posts.csv", out / "topics-model"
    write_csv(simulate(images, images.relative_to(out).as_posix(), seed), table)
    views = "geo_map,geo_colour"  # Two of the paper's descriptors, which need no download.
    topics.fit(table, model, topics=len(SUBJECT_WORDS), views=views, seed=seed)
    return table, model


def simulate(images: Path, prefix: str, seed: int) -> pd.DataFrame:
    """A post per painting, which names what it shows and what its viewers felt."""
    random = np.random.default_rng(seed)
    votes = read_table(images.parent / "votes.csv").set_index("file").astype(float)
    subjects = read_table(images.parent / "subjects.csv")
    rows = []
    for number, (file, subject) in enumerate(subjects[["file", "subject"]].to_numpy()):
        nouns = random.choice(SUBJECT_WORDS[subject].split(), 5, replace=False)
        shares = votes.loc[file] ** 2
        felt = random.choice(votes.columns, 2, p=shares / shares.sum())
        feelings = [random.choice(FEELING_WORDS[emotion].split()) for emotion in felt]
        text = random.choice(SENTENCES).format(*nouns[:3], *feelings, *nouns[3:])
        # The subjects take turns to be in season.
        season = (list(SUBJECT_WORDS).index(subject) + 0.5) / len(SUBJECT_WORDS)
        day = pd.Timestamp(FIRST_DAY) + pd.Timedelta(
            days=int(random.normal(season, 0.2) % 1 * DAYS)
        )
        rows.append([f"post_{number:03d}", f"{prefix}/{file}", text, f"{day:%Y-%m-%d}", subject])
    return pd.DataFrame(rows, columns=["id", "image", "text", "date", "subject"])
