import numpy as np
import pandas as pd
import pytest

from jaxemo import topics

SUBJECTS = {
    "beach": "beach sand waves tide surf shells coast harbour",
    "city": "city subway towers traffic streets rooftops bridge taxi",
    "food": "pasta bread cheese soup oven kitchen tomato garlic",
}
# None of these is a seed.
MOODS = {
    "joy": "glad elated merry overjoyed",
    "fear": "terrified scary petrified frightening",
    "anger": "enraged irate fury infuriated",
}


@pytest.fixture(scope="session")
def posts():
    """Posts with a planted subject and, independently, a planted mood."""
    rng = np.random.default_rng(0)
    subjects, moods = rng.choice(list(SUBJECTS), 240), rng.choice(list(MOODS), 240)
    texts = [
        " ".join([*rng.choice(SUBJECTS[s].split(), 5), "so", *rng.choice(MOODS[m].split(), 3)])
        for s, m in zip(subjects, moods, strict=True)
    ]
    ids = [f"{number:03d}" for number in range(240)]
    return pd.DataFrame({"id": ids, "text": texts, "subject": subjects, "mood": moods})


@pytest.fixture(scope="session")
def features(posts):
    """A layout that follows the subject, and colours that follow the mood."""
    rng = np.random.default_rng(1)
    views = {"layout": "subject", "colour": "mood"}
    return {"files": posts["id"].to_numpy(str)} | {
        view: 6 * pd.get_dummies(posts[column]).to_numpy() + rng.normal(size=(len(posts), 3))
        for view, column in views.items()
    }


@pytest.fixture(scope="session")
def model(posts, features):
    return topics.fit(posts, topics=3, features=features)
