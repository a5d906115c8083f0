import pytest

from jaxemo import InputError
from jaxemo.io.names import join


@pytest.mark.parametrize(
    ("names", "others", "expected"),
    [
        (["a.jpg", "A.jpg"], ["A.jpg", "a.jpg"], [1, 0]),
        (["é.jpg", " b.jpg"], ["b.jpg", "./e\u0301.JPG"], [1, 0]),
        (["joy/1.jpg", "fear/1.jpg"], ["D:\\set\\fear\\1.jpg", "joy/1"], [1, 0]),
        (["1.jpg", "11.jpg", "1.5.jpg"], ["1.5", "1"], [1, None, 0]),
        (["a.png", "joy/1.jpg", "7.jpg"], ["a.jpg", "fear/1.jpg", "007"], [None, None, None]),
    ],
)
def test_join(names, others, expected):
    assert join(names, others) == expected


@pytest.mark.parametrize(
    ("short", "long"),
    [("1.jpg", ["joy/1.jpg", "fear/1.jpg"]), ("a", ["a.jpg", "a.png"]), ("ab", ["Ab", "aB"])],
)
def test_an_ambiguous_name_is_refused_from_either_side(short, long):
    for sides in (([short], long), (long, [short])):
        with pytest.raises(InputError, match=f"{short!r} could mean {long[0]!r} or {long[1]!r}"):
            join(*sides)
