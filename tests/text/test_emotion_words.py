import numpy as np
import pytest

from jaxemo import InputError
from jaxemo.text import plutchik
from jaxemo.text.lexicon import read_lexicon, vader
from jaxemo.text.seeds import leanings, read_seeds
from jaxemo.text.vocabulary import Vocabulary, count_tokens

UNSEEDED = {
    "joy": "glad elated blissful merry jolly gleeful rejoice overjoyed",
    "trust": "trustworthy loyalty sincere devoted supportive respected honesty",
    "fear": "terrified fearful scary dread petrified panicked anxiety",
    "surprise": "astounded surprising amaze shock astound dumbfounded",
    "sadness": "mournful weeping tears despair melancholy grieving dejected",
    "disgust": "disgusted sickening dirty stinky abhorrent yucky",
    "anger": "enraged irate fury infuriated fuming resentful hatred",
    "anticipation": "eagerly hoping keen optimism prepared enthusiasm",
}


def test_words_that_are_not_seeds_lean_to_the_right_emotion():
    pairs = [(name, word) for name, words in UNSEEDED.items() for word in words.split()]
    assert not {word for _, word in pairs} & set().union(*plutchik.SEEDS.values())
    found = leanings([word for _, word in pairs], plutchik.SEEDS, vader()).argmax(0)
    assert np.mean(np.array(list(plutchik.SEEDS))[found] == [name for name, _ in pairs]) > 0.9


def test_polarity_and_negation_rule_emotions_out():
    leaning = leanings(["win", "not_happy", "zzz"], plutchik.SEEDS, vader())
    polarity = np.array(list(plutchik.POLARITY.values()))
    assert not leaning[polarity < 0, 0].any() and leaning[polarity > 0, 0].all()
    assert not leaning[polarity > 0, 1].any() and leaning[polarity < 0, 1].all()
    assert not leaning[:, 2].any()


def test_words_are_split_by_the_lexicon_and_rare_topic_words_dropped():
    found = count_tokens(
        ["The beach is not lovely", "not a beach, lovely cliffs", "beach sand sand"]
    )
    vocabulary = Vocabulary(own_lexicon={"lovely": 1}, own_stop_words=["cliffs"])
    assert vocabulary.grown(found, 2, 99, False).words == {"topics": ["beach"], "emotions": []}
    vocabulary = vocabulary.grown(found, 1, 99, False)
    assert vocabulary.words == {"topics": ["beach", "sand"], "emotions": ["lovely", "not_lovely"]}
    counts = vocabulary.count(found)
    assert counts["topics"].toarray().tolist() == [[1, 0], [1, 0], [1, 2]]
    assert counts["emotions"].toarray().tolist() == [[0, 1], [1, 0], [0, 0]]


def test_a_word_that_fits_no_seeded_emotion_is_left_out():
    vocabulary = Vocabulary({"pride": ["proud"], "calm": ["peaceful"]})
    found = count_tokens(["a disgusting triumph"])
    words = vocabulary.grown(found, 1, 50_000, spare=False).words["emotions"]
    assert "triumph" in words and "disgusting" not in words
    assert "disgusting" in vocabulary.grown(found, 1, 50_000, spare=True).words["emotions"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good\r\n# a comment\r\n\r\nbad\r\ntwo words\r\n", {"good": 0, "bad": 0}),
        ("good, bad", {"good": 0, "bad": 0}),
        ("word,score\ngood,2\nbad,-4\n", {"good": 0.5, "bad": -1}),
        ('"good";"0,5"\n"bad";"−1"\n', {"good": 0.5, "bad": -1}),
        ("good\t2.0\t0.5\t[2, 2]\nbad\t-4\t0.5\t[-4]\n", {"good": 0.5, "bad": -1}),
        ("My list\nscore;Word;note\n5E-1;good;x\n-1;bad;y\n", {"good": 0.5, "bad": -1}),
        ("good positive\nbad\tNegative\n", {"good": 0.5, "bad": -0.5}),
        (
            "type=strongsubj len=1 word1=good pos1=adj stemmed1=n m priorpolarity=positive\n"
            "type=weaksubj len=1 word1=bad pos1=adj stemmed1=n priorpolarity=negative\n",
            {"good": 0.6, "bad": -0.3},
        ),
    ],
)
def test_lexicon_files(tmp_path, text, expected):
    (path := tmp_path / "words.txt").write_bytes(text.encode("utf-8-sig"))
    assert read_lexicon(path) == expected


def test_a_valence_that_is_no_number_is_named(tmp_path):
    (path := tmp_path / "words.txt").write_text("good,1\nbad,(0.5)\n")
    with pytest.raises(InputError, match=r"line 2: '\(0.5\)' is no valence"):
        read_lexicon(path)


def test_the_real_mpqa_lexicon(data):
    lexicon = read_lexicon(data / "lexicons/subjclueslen1-HLTEMNLP05.tff")
    assert len(lexicon) > 6500 and lexicon["abhor"] < 0 < lexicon["adore"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.txt", "pride: Proud, triumph\ncalm: quiet\n"),
        ("s.txt", "pride proud triumph\ncalm quiet\n"),
        ("s.csv", "emotion,word\npride,proud\ncalm,quiet\nPride,triumph\n"),
        ("s.csv", 'pride;"proud, triumph";\n;;\ncalm;quiet;\n'),
        ("s.csv", "word,emotion,by\nproud,pride,x\nquiet,calm,x\ntriumph,pride,x\n"),
        ("s.json", '{"pride": ["proud", "triumph"], "calm": "quiet"}'),
        ("s.toml", 'pride = ["proud", "triumph"]\ncalm = ["quiet"]'),
    ],
)
def test_seed_files(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_seeds(tmp_path / name) == {"pride": ["proud", "triumph"], "calm": ["quiet"]}


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [({"a": "x"}, "at least two"), ({"a": "x", "b": ""}, "'b' needs"), ({"a": 1}, "list of words")],
)
def test_bad_seeds(seeds, cause):
    with pytest.raises(InputError, match=cause):
        read_seeds(seeds)
