"""Small data sets with planted structure, on which any sweep can be tried without files."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from jaxemo.io.feature_files import FeatureSet

EMOTIONS = ("awe", "fear", "joy", "sadness")
SUBJECTS = {
    "coast": "beach wave sand harbour cliff tide island boat",
    "city": "street tower bridge traffic market subway square taxi",
    "forest": "tree moss trail deer fern river cabin mushroom",
}
MOODS = ("happy joy delightful lovely cheerful", "sad gloomy lonely miserable grief")


def features(count: int = 150) -> FeatureSet:
    """Images with 15 votes each, seen through a sharp view, a blurred one and pure noise."""
    random = np.random.RandomState(0)
    causes = random.normal(size=(count, len(EMOTIONS)))
    views = {
        name: signal * causes @ random.normal(size=(len(EMOTIONS), 12))
        + random.normal(size=(count, 12))
        for name, signal in (("sharp", 2.0), ("blurred", 0.4), ("noise", 0.0))
    }
    votes = np.array([random.multinomial(15, row) for row in softmax(1.5 * causes, axis=1)], float)
    single = {name: view.astype(np.float32) for name, view in views.items()}
    return FeatureSet([f"{row:03}.jpg" for row in range(count)], single, votes, list(EMOTIONS))


def posts(count: int = 300) -> pd.DataFrame:
    """Posts that each have one `subject` and one mood."""
    random = np.random.RandomState(0)
    subjects, moods = random.choice(list(SUBJECTS), count), random.choice(MOODS, count)
    texts = [
        " ".join([*random.choice(SUBJECTS[subject].split(), 8), *random.choice(mood.split(), 3)])
        for subject, mood in zip(subjects, moods, strict=True)
    ]
    return pd.DataFrame({"id": range(count), "text": texts, "subject": subjects})
