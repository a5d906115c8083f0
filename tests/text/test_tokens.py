import pytest

from jaxemo.text.tokens import tokenize, tokenize_with_negation


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ('<a href="http://x.org/a b">Old</a><br>town&amp;amp;sea', "old town sea"),
        ("<style>p {color: red}</style>1 < 2 but x > y <!-- hidden -->", "but x y"),
        ("see:https://t.co/a?b=1 www.x.org me@x.org @you_2 htt…", "see"),
        ("#BigUSAFan #nhs#Rio2016", "big usa fan nhs rio2016"),
        ("👍🏽 ❤️ 🇫🇷 ok😀 :-) :))) love:( <3 10:30", "👍 ❤ 🇫🇷 ok 😀 :-) :) love :( <3"),
        ("Anna’s don't sooooo", "anna dont soo"),
        ("Cafe\u0301 Fußball ＦＵＬＬ co\u00adop İzmir", "café fußball full coop izmir"),
        ("Привет नमस्ते مرحبا 안녕", "привет नमस्ते مرحبا 안녕"),
        ("我爱北京abc 猫", "我爱 爱北 北京 abc 猫"),
        ("NA null", "na null"),
        ("", ""),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens.split()


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("I am not at all happy today", "at all happy"),
        ("No fear, just joy", "fear"),
        ("not sad but glad", "sad"),
        ("never\nhappy", ""),
        ("isn’t good #love", "good"),
        ("can't stop smiling", ""),
    ],
)
def test_the_reach_of_a_negation(text, negated):
    tokens = tokenize_with_negation(text)
    assert [token[4:] for token in tokens if token.startswith("not_")] == negated.split()
    assert [token.removeprefix("not_") for token in tokens] == tokenize(text)
