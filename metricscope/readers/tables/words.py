"""What the words in a column's name or a cell usually mean."""

import re
import unicodedata
from collections.abc import Sequence

Words = tuple[str, ...]


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


SURE_TRUTH = vocabulary(
    "true truth actual actuals gt gold ground groundtruth ytrue expected observed"
)
# Alone, these may as well be a membership or an amount.
PERHAPS_TRUTH = vocabulary("gold ground expected observed")
LIKELY_TRUTH = vocabulary("label labels target targets y")
CLASS = vocabulary("class classes category categories tag tags topic topics intent intents outcome")
TRUTH = SURE_TRUTH | LIKELY_TRUTH | CLASS
TRUTH_AFFIX = TRUTH | vocabulary("is has test val reference")
PLURAL = vocabulary("labels targets classes categories tags topics intents")
SCORE = vocabulary(
    "score scores prob probs proba probas probability probabilities confidence confidences conf"
    " logit logits likelihood p yscore yprob"
)
PREDICTION = vocabulary(
    "pred preds predict predicted prediction predictions ypred yhat hat output decision model"
)
DECIDER = vocabulary("human baseline rule rules manual reviewer flagged")
MODEL = SCORE | PREDICTION | DECIDER
# `model_version` and `score_date` describe a model's output without being it.
ABOUT_MODEL = vocabulary(
    "id version name time date timestamp year threshold rank count ms latency correct error std"
)
ID = vocabulary("id uuid guid uid key filename filepath")
PLAIN_ID = ID | vocabulary("row item sample record example index idx file image path name")
TEXT = vocabulary(
    "text subject message body sentence content comment review utterance description title"
)
TIME = vocabulary("time timestamp date datetime created received sent when at ts")
ROLE = TRUTH_AFFIX | SCORE | PREDICTION

YES = vocabulary("1 true t yes y positive pos ja oui si sí wahr vrai verdadero")
NO = vocabulary("0 false f no n negative neg nein non nee falsch faux falso")
TICKS = vocabulary("x ✓ ✔")
MISSING = vocabulary(
    "na n/a nan nat null none nil <na> - -- – — ? . unknown missing"
    " #n/a #div/0! #value! #num! #ref! #name? #null!"
)
POSITIVE_CLASS = YES | vocabulary(
    "spam fraud fraudulent malignant abnormal anomaly defect defective urgent toxic churn churned"
    " default attack malicious phishing fake sick disease present"
)
NEGATIVE_CLASS = NO | vocabulary(
    "not ham normal benign legit legitimate genuine healthy ok other none clean safe absent"
    " background"
)

_MOST_WORDS, _MOST_AFFIXES = 16, 6
_CLASS_NUMBER = re.compile(r"(?:(?:label|class)[_ -]?)?([0-9]{1,6})", re.IGNORECASE)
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


def has(name: str, among: frozenset[str]) -> bool:
    return not among.isdisjoint(words(name))


def only(name: str, among: frozenset[str]) -> bool:
    return among.issuperset(words(name))


def names_output(name: str) -> bool:
    """Whether a column of this name would hold a model's scores or decisions."""
    return has(name, MODEL) and not has(name, ABOUT_MODEL)


def splits(name: str) -> list[tuple[str, Words, Words]]:
    """Each run of the name's words, as spelt, with the words before and after; longest first."""
    spelt = _spelt(name)
    found: list[tuple[str, Words, Words]] = [(name, (), ())]
    shortest = 1 if len(spelt) <= _MOST_WORDS else len(spelt) - _MOST_AFFIXES
    folded = tuple(plain(word) for word in spelt)
    starts, position = [], 0
    text = name
    for word in spelt:
        starts.append(text.index(word, position))
        position = starts[-1] + len(word)
    for length in range(len(spelt) - 1, shortest - 1, -1):
        for first in range(len(spelt) - length, -1, -1):
            last = first + length - 1
            run = text[starts[first] : starts[last] + len(spelt[last])]
            found.append((run, folded[:first], folded[last + 1 :]))
    return found


def stem(name: str, affixes: frozenset[str]) -> str:
    """The name without these words at its ends: `Urgent` from `true_Urgent`."""
    fitting = (run for run, before, after in splits(name) if affixes.issuperset(before + after))
    return min(fitting, key=len)


def class_number(name: str) -> int | None:
    """2 for `2`, and for `LABEL_2`, which is Hugging Face's name for a class that has none."""
    return int(match[1]) if (match := _CLASS_NUMBER.fullmatch(name)) else None


def positive_class(labels: Sequence[str]) -> str | None:
    """Of two classes, the one that is looked for, if their names show it."""
    if len(labels) > 2:
        return None
    others = [label for label in labels if not has(label, NEGATIVE_CLASS)]
    likely = [label for label in others if has(label, POSITIVE_CLASS - {"1"})]
    return next((found[0] for found in (others, likely) if len(found) == 1), None)


def natural_order(name: str) -> tuple[bool, int, str]:
    """Whole numbers by value, then text: the order of scikit-learn's classes."""
    whole = re.fullmatch(r"-?[0-9]{1,18}", name) is not None
    return not whole, int(name) if whole else 0, name
