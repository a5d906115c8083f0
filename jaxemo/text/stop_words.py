"""Function words, which say nothing of topics or emotions, and a user's own list of them."""

from pathlib import Path

from jaxemo.text.lexicon import read_lines
from jaxemo.text.tokens import tokenize

_LISTS = {
    "English": """about above across after again against ago aint all almost along already also
        although always am among an and another any anyone anything are arent around as at away
        back be became because become been before behind being below between both but by came can
        cannot cant come could couldnt did didnt do does doesnt doing done dont down during each
        either else etc even ever every everyone everything few for from further get gets getting
        go goes going gonna gone got had hadnt has hasnt have havent having he her here hers herself
        him himself his how however id if im in into is isnt it its itself ive just let like made
        make makes many may me might more most much must my myself near neither never no nobody none
        nor not nothing now of off often oh ok on once one only onto or other others our ours out
        over own per please put quite rather really said same say says see shall she should shouldnt
        since so some someone something still such take than that the their theirs them themselves
        then there these they theyll theyre theyve thing things this those though through thus till
        to too toward towards two under until up upon ur us use used very via wanna was wasnt way we
        well went were werent weve what when where whether which while who whom whose why will with
        within without wont would wouldnt yeah yes yet you youd youll your youre yours yourself
        youve""",
    "the web": "rt amp http https www com html jpg jpeg img dsc",
    "Spanish": """al como con cual de del desde donde el en entre es esta este esto está fue ha
        hasta la las le lo los mi muy más para pero por que se sin sobre su sus un una ya""",
    "Portuguese": "ao aos com da das dos em foi mais na nas nos não os ou pela pelo seu sua um uma",
    "French": """au aux avec ce ces cette comme dans des du elle est et il ils je les leur mais ne
        nous ont où par pas plus pour qui sa ses sont sur une vous été""",
    "Italian": """ai alla alle anche che dal dalla degli dei della delle di ed gli nel nella non più
        si sono sul sulla tra""",
    "German": """als auch auf aus bei bis dem den der ein eine einem einen einer für ich ist mit
        nach nicht noch oder sich sie sind um und vom von vor wie wird wurde zu zum zur über""",
    "Dutch": "aan bij dat een het ik maar naar niet ook op te uit van voor werd zijn",
    "Russian": "во да для до же за из как на не но он она от по так то что это",
}

STOP_WORDS = frozenset(word for words in _LISTS.values() for word in words.split())


def read_stop_words(path: str | Path) -> list[str]:
    """The tokens of a file of words, in any layout."""
    return sorted({token for _, line in read_lines(path) for token in tokenize(line)})
