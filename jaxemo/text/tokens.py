"""Words, emoji and emoticons out of text as people post it, in any script."""

import html
import unicodedata
from functools import lru_cache
from itertools import chain, pairwise

import regex

NEGATED = "not_"  # No token holds an underscore, so the prefix cannot be mistaken.
NEGATION_REACH = 3

_NEGATOR_LIST = """not no never none nothing nobody neither nor without cannot hardly barely aint
    arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont
    wouldnt"""
_NEGATORS = frozenset(_NEGATOR_LIST.split())
# "Can't wait", "never been happier" and "not only lovely" deny nothing.
_AFFIRMING = {"wait", "stop", "help", "believe", "only", "been", "more", "but", "however", "yet"}
_BREAK = "."

_HIDDEN = regex.compile(r"<(script|style)\b.*?</\1\s*>|<!--.*?-->", regex.I | regex.S)
_BLOCK_TAG = regex.compile(r"</?(?:br|p|div|li|tr|td|h[1-6]|blockquote)\b[^<>]*>", regex.I)
_TAG = regex.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>]*=[^<>]*)?\s*/?>")
_ADDRESS = regex.compile(
    r"(?:https?:|www\.|pic\.twitter\.com/)[!-~]*…?|\bhtt?p?s?…|[\w.+-]{0,64}@[\w.-]*\w",
    regex.I | regex.ASCII,
)
_HASHTAG = regex.compile(r"#\w+")
_WORD_START = regex.compile(
    r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\d)(?=\p{Lu})"
)
_EMOTICON = regex.compile(r"(?:[:;=]['-]?(?:\)+|\(+|[dp/|o*]\b|[/|*]$)|</?3+\b|\^_*\^|-_+-)$")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}]--[{_UNSPACED}]]"
_PIECE = regex.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)|(?P<word>{_LETTER}+(?:'{_LETTER}+)*)"
    r"|(?P<emoji>\p{Regional_Indicator}{2}|[\p{Extended_Pictographic}--[©®]])"
    r"|[\p{Terminal_Punctuation}#()|–—]",
    regex.V1,
)
_STRETCHED = regex.compile(r"(\p{L})\1{2,}")
# Soft hyphens, joiners and variation selectors change only how text looks.
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}\u20e3]")


def tokenize(text: str) -> list[str]:
    """The lower-case tokens of `text`, without markup, links, handles, numbers and punctuation.

    Hashtags are split at capitals. Scripts without spaces give overlapping pairs of characters.

    >>> tokenize("<b>Anna's</b> café &amp; #SunnyDay 😍 @bob https://example.com 東京タワー")
    ['anna', 'café', 'sunny', 'day', '😍', '東京', '京タ', 'タワ', 'ワー']
    """
    return [token for token in _scan(text) if token != _BREAK]


def tokenize_with_negation(text: str) -> list[str]:
    """Like `tokenize`, with `NEGATED` before the few words that an English negation governs.

    >>> tokenize_with_negation("I'm not very happy. Can't wait for joy!")
    ['im', 'not', 'not_very', 'not_happy', 'cant', 'wait', 'for', 'joy']
    """
    scanned = _scan(text)
    if _NEGATORS.isdisjoint(scanned):
        return [token for token in scanned if token != _BREAK]
    tokens, reach = [], 0
    for token in scanned:
        if token in _NEGATORS:
            reach = NEGATION_REACH
        elif token in _AFFIRMING or not token.isalpha():
            reach = 0
        elif reach:
            token, reach = NEGATED + token, reach - 1
        if token != _BREAK:
            tokens.append(token)
    return tokens


def _scan(text: str) -> list[str]:
    """Tokens, with `_BREAK` wherever a clause ends."""
    if "&" in text:
        text = html.unescape(html.unescape(text))  # Exports often escape twice.
    if "<" in text:
        text = _TAG.sub(" ", _BLOCK_TAG.sub("\n", _HIDDEN.sub(" ", text)))
    return list(chain.from_iterable(map(_chunk_tokens, text.replace("\n", " . ").split())))


@lru_cache(maxsize=2**18)
def _chunk_tokens(chunk: str) -> tuple[str, ...]:
    """The tokens of a run of characters between spaces. Most recur, so they are remembered."""
    if chunk.isascii() and chunk.isalpha():
        return (_STRETCHED.sub(r"\1\1", chunk.lower()),)
    chunk = _INVISIBLE.sub("", _ADDRESS.sub(" ", chunk)).replace("’", "'").replace("´", "'")
    chunk = unicodedata.normalize("NFKC", chunk.replace("™", " "))
    # Case folding would spell ß and final sigma in ways that nobody wants to read.
    chunk = _HASHTAG.sub(lambda tag: _WORD_START.sub(" ", tag[0]), chunk).replace("İ", "i").lower()
    face = _EMOTICON.search(chunk)
    tokens: list[str] = []
    for piece in _PIECE.finditer(chunk[: face.start()] if face else chunk):
        match piece.lastgroup:
            case "word" if not piece[0].isdigit():
                tokens.append(_STRETCHED.sub(r"\1\1", piece[0].removesuffix("'s").replace("'", "")))
            case "unspaced":
                characters = regex.findall(r"\X", piece[0])
                tokens += [a + b for a, b in pairwise(characters)] or characters
            case "emoji":
                tokens.append(piece[0])
            case None:
                tokens.append(_BREAK)
    if face:
        tokens.append(regex.sub(r"([()3])\1+", r"\1", face[0]).replace("_", ""))
    return tuple(tokens)
