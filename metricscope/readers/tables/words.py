"""What the words in a column's name or a cell usually mean."""

import re
import unicodedata

Words = tuple[str, ...]


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


SURE_TRUTH = _set("true truth actual actuals gt gold ground groundtruth ytrue expected observed")
LIKELY_TRUTH = _set("label labels target targets y")
CLASS = _set("class classes category categories tag tags topic topics intent intents outcome")
TRUTH = SURE_TRUTH | LIKELY_TRUTH | CLASS
TRUTH_AFFIX = TRUTH | _set("is has test val reference")
PLURAL = _set("labels targets classes categories tags topics intents")
SCORE = _set(
    "score scores prob probs proba probas probability probabilities confidence confidences conf"
    " logit logits likelihood p yscore yprob"
)
PREDICTION = _set(
    "pred preds predict predicted prediction predictions ypred yhat hat output decision model"
)
DECIDER = _set("human baseline rule rules manual reviewer flagged")
MODEL = SCORE | PREDICTION | DECIDER
# `model_version` and `score_date` describe a model's output without being it.
ABOUT_MODEL = _set(
    "id version name time date timestamp year threshold rank count ms latency correct error std"
)
ID = _set("id uuid guid uid key filename filepath")
PLAIN_ID = ID | _set("row item sample record example index idx file image path name")
TEXT = _set("text subject message body sentence content comment review utterance description title")
TIME = _set("time timestamp date datetime created received sent when at ts")
ROLE = TRUTH_AFFIX | SCORE | PREDICTION

YES = _set("1 true t yes y positive pos ja oui si sí wahr vrai verdadero")
NO = _set("0 false f no n negative neg nein non nee falsch faux falso")
TICKS = _set("x ✓ ✔")
MISSING = _set(
    "na n/a nan nat null none nil <na> - -- – — ? . unknown missing"
    " #n/a #div/0! #value! #num! #ref! #name? #null!"
)
POSITIVE_CLASS = YES | _set(
    "spam fraud fraudulent malignant abnormal anomaly defect defective urgent toxic churn churned"
    " default attack malicious phishing fake sick disease present"
)
NEGATIVE_CLASS = NO | _set(
    "not ham normal benign legit legitimate genuine healthy ok other none clean safe absent"
    " background"
)

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b)")
_WORD = re.compile(r"(?:(?<![^\s_.:(\[=])-(?=\d))?[^\s_.:()\[\]=/-]+")
_WHOLE = re.compile(r"(-?\d+)[.,]0+")


def plain(text: str) -> str:
    """Text without differences of case or Unicode form; 1.0 is 1."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return whole[1] if (whole := _WHOLE.fullmatch(folded)) else folded


def _spelt(name: str) -> Words:
    spaced = _CAMEL_HUMP.sub(" ", name)
    return tuple(_WORD.findall(spaced)) or (name,)


def words(name: str) -> Words:
    """`yTrue`, `Y true` and `y_true` are all (y, true)."""
    return tuple(plain(word) for word in _spelt(_WHOLE.sub(r"\1", name)))


def key(name: str) -> str:
    """The same for two spellings of one name."""
    return "".join(word if word.isalpha() else f"{word} " for word in words(name)).strip()


def has(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def only(name: str, vocabulary: frozenset[str]) -> bool:
    return vocabulary.issuperset(words(name))


def names_output(name: str) -> bool:
    """Whether a column of this name would hold a model's scores or decisions."""
    return has(name, MODEL) and not has(name, ABOUT_MODEL)


def splits(name: str) -> list[tuple[str, Words, Words]]:
    """Each run of the name's words, as spelt, with the words before and after; longest first."""
    spelt = _spelt(name)
    found: list[tuple[str, Words, Words]] = [(name, (), ())]
    if len(spelt) > 16:
        return found
    folded = tuple(plain(word) for word in spelt)
    starts, position = [], 0
    text = name
    for word in spelt:
        starts.append(text.index(word, position))
        position = starts[-1] + len(word)
    for length in range(len(spelt) - 1, 0, -1):
        for first in range(len(spelt) - length, -1, -1):
            last = first + length - 1
            run = text[starts[first] : starts[last] + len(spelt[last])]
            found.append((run, folded[:first], folded[last + 1 :]))
    return found


def stem(name: str, affixes: frozenset[str]) -> str:
    """The name without these words at its ends: `Urgent` from `true_Urgent`."""
    fitting = (run for run, before, after in splits(name) if affixes.issuperset(before + after))
    return min(fitting, key=len)


def natural_order(name: str) -> tuple[bool, int, str]:
    """Whole numbers by value, then text: the order of scikit-learn's classes."""
    whole = re.fullmatch(r"-?[0-9]{1,18}", name) is not None
    return not whole, int(name) if whole else 0, name
