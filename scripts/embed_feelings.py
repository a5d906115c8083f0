"""Write jaxemo/topics/feelings.npz: SigLIP 2's directions for the feelings that images are given.

    python scripts/embed_feelings.py

With these stored, fitting needs only the image tower, or just a feature file.
"""

from pathlib import Path

import numpy as np

from jaxemo.topics import feelings
from jaxemo.vision import texts
from jaxemo.vision.encoders import weights

# What evokes each feeling. The last entry is for images that evoke none.
SCENES = {
    "joy": """happy smiling people, friends laughing together, a joyful celebration, a couple in
        love, a cheerful selfie, something cute and adorable, a sunny holiday, delicious food""",
    "serenity": """a peaceful beautiful landscape, lovely flowers, a calm sunset, a cosy home""",
    "trust": """people helping each other, a warm hug, a proud team posing together, a loyal pet,
        a caring parent with a child, a friendly handshake""",
    "fear": """something scary and creepy, a terrified face, a dangerous disaster, a horror scene,
        a threatening figure in the dark, a fire or an accident""",
    "surprise": """an astonished face, something bizarre and unexpected, an amazing spectacle,
        a jaw-dropping moment""",
    "sadness": """a sad person crying, grief and mourning, a lonely depressed person, an injured
        suffering victim, a bleak abandoned ruin, a gloomy depressing quote""",
    "disgust": """something disgusting and filthy, rotten rubbish, a bloody wound, a disgusted face,
        something ugly and broken""",
    "anger": """an angry face, a violent fight, an angry protest, war and weapons, a hateful
        insulting message, a scowling hostile person""",
    "anticipation": """an exciting upcoming event, an eager cheering crowd, the start of an
        adventure, an inspiring hopeful quote, an energetic athlete, wrapped presents""",
    "neutral": """a product on a white background, a screenshot of text, an ordinary building,
        a chart or a map, a spare part for sale, a document, an ordinary street, a person with a
        neutral expression""",
}
SCALE = 50
# Log prior odds: most images that people post are pleasant or plain.
PRIORS = {"joy": 1.0, "serenity": 0.5, "neutral": 1.0}
TEMPLATES = ("this is a photo of {}.", "{}.")
OUT = Path(feelings.__file__).with_name("feelings.npz")


def main() -> None:
    vectors = []
    for name, listed in SCENES.items():
        scenes = [" ".join(scene.split()) for scene in listed.split(",")]
        shown = texts.embed_texts([form.format(scene) for scene in scenes for form in TEMPLATES])
        named = texts.embed_texts([f"a picture that evokes {name}."])
        total = 0.75 * shown.mean(0) + 0.25 * named[0]
        vectors.append(total / np.linalg.norm(total))
    digest = weights.identity("siglip2")["sha256"]
    # Subtracting a typical photo removes what a direction scores on any picture.
    centre = np.load(Path(texts.__file__).with_name("zero_shot.npz"))["centre"]
    directions = SCALE * np.column_stack([vectors, -np.array(vectors) @ centre])
    directions[:, -1] += [PRIORS.get(name, 0) for name in SCENES]
    np.savez(OUT, names=list(SCENES), directions=directions.astype(np.float32), weights=digest)


if __name__ == "__main__":
    main()
