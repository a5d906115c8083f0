import pytest
from PIL import Image

from jaxemo import InputError
from jaxemo.io.posts import read_posts


def test_ids_and_texts_stay_as_typed_and_other_columns_are_not_text(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text("ID,Tags,mood,title,image\n007,NA,glad,null,a\\b.jpg\n7,,sad,,\n")
    posts = read_posts(path)
    assert (posts.ids, posts.texts) == (["007", "7"], ["null\nNA", ""])
    assert posts.images == [tmp_path / "a/b.jpg", None]
    assert read_posts(path, "mood").texts == ["glad", "sad"]


def test_a_folder_pairs_images_and_texts_by_stem(tmp_path):
    (tmp_path / "x").mkdir()
    for name in ("a.png", "x/a.png"):
        Image.new("RGB", (4, 4)).save(tmp_path / name)
    (tmp_path / "x/a.txt").write_text("inner\n", encoding="utf-16")
    (tmp_path / "b.txt").write_text("alone")
    posts = read_posts(tmp_path)
    assert posts.ids == ["a.png", "b.txt", "x/a.png"]
    assert posts.texts == ["", "alone", "inner"]
    assert posts.image_names == ["a.png", None, "x/a.png"]


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        ("id,caption\n1,a\n", None, "no text column: it has id, caption"),
        ("id,text\n1,a\n2,b\n1,c\n", None, "lines 2 and 4: duplicate id '1'"),
        ("id,text\n1,a\n,b\n", None, "line 3: the id is empty"),
        ("name,text\n1,a\n", None, "no 'id' column"),
        ("id,text\n", None, "no posts"),
        ("id,caption\n1,a\n", "captoin", "Did you mean 'caption'"),
    ],
)
def test_bad_tables(tmp_path, text, columns, cause):
    (tmp_path / "posts.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_posts(tmp_path / "posts.csv", columns)


def test_a_code_fence_is_no_post(tmp_path):
    (path := tmp_path / "posts.csv").write_text("```csv\nid,text\n1,sun\n2,rain\n```\n")
    assert read_posts(path).ids == ["1", "2"]
