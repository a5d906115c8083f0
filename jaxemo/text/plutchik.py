"""The seeds of the eight default emotions.

Each line starts with the three intensities on Plutchik's wheel (Emotion: A Psychoevolutionary
Synthesis, 1980). The everyday words and emoji after them were written for jaxemo by a model.
"""

_WHEEL = {
    "joy": """serenity joy ecstasy  happy joyful cheerful delighted pleasure fun smile laugh love
        lovely beautiful wonderful celebrate peaceful 😀 😂 😊 😍 ❤ 🎉 :) :d <3""",
    "trust": """acceptance trust admiration  reliable honest loyal faithful friend support respect
        safe confident grateful caring helpful proud 🙏 🤝 👍""",
    "fear": """apprehension fear terror  afraid scared frightened anxious worried nervous panic
        danger threat creepy horror 😨 😰 😱""",
    "surprise": """distraction surprise amazement  surprised amazed astonished stunned unexpected
        shocked wow startled speechless awe 😮 😲 🤯 :o""",
    "sadness": """pensiveness sadness grief  sad unhappy depressed lonely cry sorrow miserable
        heartbroken loss hurt gloomy dead broken 😢 😭 💔 😞 :(""",
    "disgust": """boredom disgust loathing  disgusting gross filthy nasty ugly vile repulsive rotten
        contempt shameful awful stupid 🤢 🤮""",
    "anger": """annoyance anger rage  angry furious mad hate hostile outraged irritated violent
        fight insult resent 😠 😡 🤬""",
    "anticipation": """interest anticipation vigilance  eager excited hope hopeful curious expectant
        ready optimistic opportunity enthusiastic awaiting 🤞""",
}

SEEDS = {emotion: words.split() for emotion, words in _WHEEL.items()}
# Pleasant, unpleasant or either. A word is never seeded under an emotion of the opposite sign.
POLARITY = {
    "joy": 1,
    "trust": 1,
    "fear": -1,
    "surprise": 0,
    "sadness": -1,
    "disgust": -1,
    "anger": -1,
    "anticipation": 1,
}
