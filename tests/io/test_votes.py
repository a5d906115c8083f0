import logging
import unicodedata

import numpy as np
import pandas as pd
import pytest

from jaxemo import InputError
from jaxemo.io.feature_files import FeatureSet, read_features, write_features
from jaxemo.io.vote_joining import attach
from jaxemo.io.votes import read_votes

FILES = ["a.jpg", "b.jpg", "cats/c.png", "dé.jpg", "e f.jpg", "g.jpg", "h.jpg"]
EMOTIONS = ["awe", "fear", "joy"]
COUNTS = np.array([[3, 0, 1], [0, 2, 2], [1, 1, 6], [5, 0, 0], [2, 7, 1], [0, 1, 1], [4, 4, 2]])
SHARES = COUNTS / COUNTS.sum(axis=1, keepdims=True)
IMAGES = FeatureSet(FILES, {"view": np.eye(len(FILES))})


def wide(values=COUNTS, files=FILES, emotions=EMOTIONS):
    return pd.DataFrame({"file": files} | dict(zip(emotions, np.transpose(values), strict=True)))


def answers():
    tidy = wide().melt("file", var_name="emotion", value_name="count")
    return tidy.loc[tidy.index.repeat(tidy["count"]), ["file", "emotion"]].reset_index(drop=True)


def respondents(yes, no):
    ticks = {name: np.where(answers()["emotion"] == name, yes, no) for name in EMOTIONS}
    return pd.DataFrame(
        {"respondent": np.arange(COUNTS.sum()) % 5, "image": answers()["file"]} | ticks
    )


def labels_of(source, **options):
    joined = attach(IMAGES, read_votes(source, **options))
    assert joined.files == FILES
    assert sorted(map(str.lower, joined.emotions)) == EMOTIONS
    return joined.labels[:, np.argsort(joined.emotions)]


def saved(tmp_path, text):
    path = tmp_path / "votes.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


CLEAN = wide().to_csv(index=False)
SAME_COUNTS = {
    "clean": CLEAN,
    "tabs": wide().to_csv(index=False, sep="\t"),
    "spaces": wide().to_csv(index=False, sep=" "),
    "semicolons": wide(COUNTS * 1.0).to_csv(index=False, sep=";", decimal=","),
    "excel hint": "sep=;\n" + wide().to_csv(index=False, sep=";"),
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": wide().to_csv(index=False, sep="\t").encode("utf-16"),
    "cr": CLEAN.replace("\n", "\r"),
    "crlf and trailing spaces": CLEAN.replace("\n", " \r\n"),
    "quoted": wide().to_csv(index=False, quoting=1),
    "no first heading": CLEAN.removeprefix("file"),
    "row names from R": CLEAN.removeprefix("file,"),
    "title": "Survey of May, second wave\n\n" + CLEAN,
    "padded title and empty rows": "Survey,,,\n,,,\n" + CLEAN.replace("\n", "\n,,,\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "blank for zero": CLEAN.replace(",0", ","),
    "upper case": CLEAN.upper(),
    "other column order": wide()[["joy", "awe", "file", "fear"]].to_csv(index=False),
    "windows paths": wide(files=["C:\\x\\" + f.replace("/", "\\") for f in FILES]).to_csv(
        index=False
    ),
    "no extensions": wide(files=[name[:-4] for name in FILES]).to_csv(index=False),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "pandas index": wide().to_csv(),
    "totals row": CLEAN + ",15,15,13\n",
    "full stops": answers().replace("awe", "Awe.").to_csv(index=False).replace("Awe.", "awe", 1),
    "decorated headings": CLEAN.replace("awe,fear,joy", "[prob. awe],Feeling? [fear],joy (%)"),
    "long": answers().to_csv(index=False),
    "long with extras": answers().assign(worker=7, lag=3, pay=2).to_csv(),
    "long under a question": answers().rename(columns={"emotion": "You feel?"}).to_csv(index=False),
    "tidy counts": wide().melt("file", var_name="emotion", value_name="n").to_csv(index=False),
    "ticks": respondents("x", "").to_csv(index=False),
    "true and false": respondents("TRUE", "FALSE").to_csv(index=False),
    "ones": respondents(1, 0).to_csv(index=False),
}


@pytest.mark.parametrize("form", SAME_COUNTS)
def test_saved_forms_give_the_same_counts(form, tmp_path):
    np.testing.assert_array_equal(labels_of(saved(tmp_path, SAME_COUNTS[form])), COUNTS)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl", "npz"])
def test_other_formats(suffix, tmp_path):
    path = tmp_path / f"votes.{suffix}"
    {
        "xlsx": lambda: wide().to_excel(path, index=False, startrow=2, startcol=1),
        "parquet": lambda: wide().set_index("file").to_parquet(path),
        "jsonl": lambda: wide().to_json(path, orient="records", lines=True),
        "npz": lambda: write_features(FeatureSet(FILES, IMAGES.views, COUNTS, EMOTIONS), path),
    }[suffix]()
    np.testing.assert_array_equal(labels_of(path), COUNTS)


@pytest.mark.parametrize("spell", ["{:.4f}", "{:.1%}", "{:.1%} ", "percent", "comma"])
def test_percentages_become_shares(spell, tmp_path):
    write = {
        "percent": lambda share: f"{100 * share:.1f}",
        "comma": lambda share: f"{100 * share:.1f} %".replace(".", ","),
    }.get(spell, spell.format)
    text = wide(np.vectorize(write)(SHARES)).to_csv(index=False, sep=";")
    np.testing.assert_allclose(labels_of(saved(tmp_path, text)), SHARES, atol=1e-3)


@pytest.mark.parametrize(
    ("heading", "column"),
    [
        ("Total", COUNTS.sum(axis=1)),
        ("Summe", COUNTS.sum(axis=1)),
        ("#", range(7)),
        ("Lfd", [3, 1, 2, 4, 5, 7, 6]),
        ("id", [9, 2, 4, 1, 1, 0, 3]),
        ("WorkerID", [9, 2, 4, 1, 1, 0, 3]),
        ("valence", [2.5, 6, 1, 3, 3, 4, 2]),
        ("label", ["awe", "joy", "joy", "awe", "fear", "joy", "awe"]),
        ("approved", ["yes", "no", "yes", "yes", "", "no", "yes"]),
        ("anything else?", ["", "blurred", "", "5", "odd", "", ""]),
    ],
)
def test_other_columns_are_not_votes_and_are_named(heading, column, caplog):
    caplog.set_level(logging.INFO)
    table = wide()
    table.insert(0, heading, column)
    np.testing.assert_array_equal(labels_of(table), COUNTS)
    assert f"not counted as votes: {heading}." in caplog.text


def test_a_column_that_breaks_the_sum_of_shares_is_no_emotion():
    table = wide(SHARES).assign(quality=[0.5, 0.1, 0.9, 0.3, 0.2, 0.7, 0.4])
    np.testing.assert_allclose(labels_of(table), SHARES)


@pytest.mark.parametrize("column", [[640, 480, 800, 640, 320, 100, 640], np.linspace(0, 1, 7)])
def test_a_column_of_unlike_numbers_is_ambiguous(column):
    with pytest.raises(InputError, match=r"'extra'.*--emotions awe,fear,joy"):
        read_votes(wide().assign(extra=column))
    np.testing.assert_array_equal(labels_of(wide().assign(extra=column), emotions=EMOTIONS), COUNTS)


@pytest.mark.parametrize("values", [COUNTS, SHARES])
@pytest.mark.parametrize("names", [["Wehmut", "Zorn", "喜び"], ["awe", "fear", "wistfulness"]])
def test_any_words_can_be_emotions(names, values):
    assert read_votes(wide(values, emotions=names)).emotions == names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("b.jpg,0", "b.jpg,-1"), r"line 3, column 'awe'.*'-1' is negative"),
        (CLEAN.replace("b.jpg,0", "b.jpg,many"), r"line 3, column 'awe'.*'many' is not a number"),
        (CLEAN.replace("b.jpg,0", "b.jpg,NaN"), "line 3.*not a number"),
        (CLEAN.replace("b.jpg,0", "b.jpg,1e999"), "line 3.*too large"),
        (CLEAN.replace("b.jpg,0", 'b.jpg,"1,200"'), "line 3.*thousands"),
        (CLEAN.replace("b.jpg,0", "b.jpg,1.200"), "line 3.*thousands"),
        ("file,emotion\n" + "a,joy\na,awe\n" * 20 + "b,jyo\n", "'jyo'.*--emotions awe,joy"),
        (CLEAN.replace("b.jpg,0,2", "b.jpg,50%,0.5"), "line 3.*percent sign"),
        (CLEAN.replace("b.jpg", ""), "line 3.*no name"),
        (CLEAN.replace("fear", "AWE"), "two columns for 'awe'"),
        (CLEAN.partition("\n")[2], "header holds the image name 'a.jpg'"),
        ("file,awe,joy\n", "no votes"),
        ("file,awe,joy\na.jpg,0,0\n", "no image has 1 or more votes"),
        ("awe,joy\n1,2\n", "no column of image names"),
        ("file,emotion\na.jpg,joy\n", "at least two emotions"),
        ("file,emotion,n,score\na.jpg,joy,1,2\n", "either 'n' or 'score'"),
        ("file,emotion\n" + "".join(f"a.jpg,w{i}\n" for i in range(1001)), "limit is 1,000"),
    ],
    ids=lambda text: text[:30] if "\n" not in text else "",
)
def test_bad_votes_name_the_cause(text, message, tmp_path):
    with pytest.raises(InputError, match=f"votes.csv.*{message}"):
        read_votes(saved(tmp_path, text))


def test_rows_without_votes_are_unlabelled(tmp_path):
    text = "file,awe,joy\na.jpg,1,2\nb.jpg,0,0\nc.jpg,,\nd.jpg,NA,NA\n"
    assert read_votes(saved(tmp_path, text)).files == ["a.jpg"]


def test_emotions_are_picked_ordered_renamed_and_merged():
    for table in (wide(), answers()):
        votes = read_votes(table, emotions=["JOY", "dread"], rename={"Fear": "dread"})
        assert votes.emotions == ["joy", "dread"]
        assert dict(zip(votes.files, votes.values.tolist(), strict=True))["e f.jpg"] == [1, 7]
        assert "dé.jpg" not in votes.files

        merged = read_votes(table, rename={"awe": "good", "joy": "good"})
        assert (merged.emotions, merged.values[0].tolist()) == (["good", "fear"], [4, 0])
        for options in ({"emotions": ["awe", "feer"]}, {"rename": {"feer": "dread"}}):
            with pytest.raises(InputError, match="Did you mean 'fear'"):
                read_votes(table, **options)


def test_min_votes_counts_answers_and_not_the_emotions_in_them():
    table = pd.DataFrame({"file": ["a", "b", "b"], "emotion": ["awe, joy and fear", "joy", "awe"]})
    assert read_votes(table).values.tolist() == [[1, 1, 1], [1, 0, 1]]
    assert read_votes(table, min_votes=2).files == ["b"]
    assert read_votes(wide(), min_votes=9).files == ["e f.jpg", "h.jpg"]
    with pytest.raises(InputError, match="shares, not counts"):
        read_votes(wide(SHARES), min_votes=2)


def test_attach_counts_what_is_left_over(caplog):
    caplog.set_level(logging.INFO)
    joined = attach(IMAGES, read_votes(wide(COUNTS[:3], ["b.jpg", "zebra.jpg", "a.jpg"])))
    assert (joined.files, joined.labels.tolist()) == (FILES[:2], [[1, 1, 6], [3, 0, 1]])
    assert "5 images have no votes, and 1 rows of votes have no image" in caplog.text
    with pytest.raises(InputError, match=r"'zebra.jpg'.*'a.jpg'"):
        attach(IMAGES, read_votes(wide(COUNTS[:1], ["zebra.jpg"])))


def test_posts_join_on_id_or_else_on_image():
    posts, images = FeatureSet(["1", "2", "3"], {"view": np.eye(3)}), ["a.jpg", "a.jpg", None]

    def join(table):
        return attach(posts, read_votes(table), images).labels.tolist()

    by_id = wide(COUNTS[:3], [1, 2, 3]).rename(columns={"file": "id"})
    assert join(by_id) == join(by_id.assign(image=images)) == COUNTS[:3].tolist()
    # An `id` that only numbers the rows must not be taken for the posts' own.
    by_image = wide(COUNTS[:3], ["x.jpg", "y.jpg", "a.jpg"]).assign(id=[1, 2, 3])
    assert join(by_image) == [COUNTS[2].tolist()] * 2


@pytest.mark.parametrize(
    "name",
    [
        "abstract/ABSTRACT_groundTruth.csv",
        "flickr_ldl/ground_truth.txt",
        "emotion6/ground_truth.txt",
    ],
)
def test_published_files_need_no_options(name, data):
    features = read_features((data / name).with_name("views.npz"))
    joined = attach(features, read_votes(data / name))
    assert (joined.files, joined.emotions) == (features.files, features.emotions)
    shares = joined.labels / joined.labels.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(shares, features.labels, atol=1e-5)


def test_full_width_letters_name_the_same_emotion():
    typed = pd.DataFrame({"file": ["a.jpg"] * 3, "emotion": ["awe", "ａｗｅ", "joy"]})
    votes = read_votes(typed)
    assert (votes.emotions, votes.values.tolist()) == (["awe", "joy"], [[2, 1]])
