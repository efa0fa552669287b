"""Which names in two lists mean the same image."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from metricscope.readers.files import PACKED_NIFTI
from metricscope.readers.formats import IMAGE_SUFFIXES

_SUFFIXES = IMAGE_SUFFIXES | {".json", ".ome", ".txt", ".xml"}
_ROLE = (
    r"(?:ground[-_ ]?truth|gtfine|gt|truth|true|targets?|masks?|labelids|labeltrainids|labels?|lbl"
    r"|annotations?|anno?|predictions?|predicted|preds?|probability|probabilities|probs?|proba"
    r"|scores?|logits?|segmentations?|seg|instances?|outputs?|results?|valid"
    r"|leftimg8bit|images?|imgs?|photos?)"
)
_AFFIXES = re.compile(
    rf"^(?:{_ROLE}(?:[-_. ]+|(?=\d)|$))+|(?:(?:[-_. ]+|(?<=\d)){_ROLE})+$", re.ASCII
)
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_SEPARATOR = re.compile(r"[-_. ]+")

Key = tuple[str, ...]


@dataclass(frozen=True)
class Pairing:
    """`pairs` maps a left name to a right one, in the order of the left names.

    `ambiguous` holds the unpaired names, of either side, that have several possible partners.
    `loose` says that the pairs rest on more than the usual affixes, which deserves a note.
    """

    pairs: dict[str, str]
    left_only: tuple[str, ...]
    right_only: tuple[str, ...]
    ambiguous: tuple[str, ...] = ()
    loose: bool = False


def pair_key(name: str) -> str:
    """A name without folders, extension, letter case or affixes such as `_mask`."""
    return _plain(_parts(name))[-1]


def image_ids(names: Sequence[str]) -> list[str]:
    """A short, distinct id for each file: its stem, with folders only where stems repeat."""
    parts = [_parts(name) for name in names]
    for depth in range(1, max(map(len, parts), default=0) + 1):
        ids = ["/".join(each[-depth:]) for each in parts]
        if len(set(ids)) == len(ids):
            return ids
    return list(names)


def pair_names(left: Iterable[str], right: Iterable[str], *, lone: bool = False) -> Pairing:
    """Pair one to one, by the strictest likeness that singles out a name on each side.

    Names may be paths or bare ids. With `lone`, a single name on each side pairs whatever it is;
    without, only if both just name a role, as `gt.txt` and `pred.txt` do.
    """
    ours, theirs = ({name: _parts(name) for name in side} for side in (left, right))
    pairs = _pair(ours, theirs)
    loose = not pairs
    if loose and len(ours) == len(theirs) == 1:
        stems = (parts[-1].casefold() for parts in (*ours.values(), *theirs.values()))
        are_roles = all(_AFFIXES.fullmatch(stem) for stem in stems)
        pairs = dict(zip(ours, theirs, strict=True)) if lone or are_roles else {}
    elif loose:
        pairs = _pair(_without_shared_ends(ours), _without_shared_ends(theirs))
    taken = set(pairs.values())
    left_only = tuple(name for name in ours if name not in pairs)
    right_only = tuple(name for name in theirs if name not in taken)
    shared = set(map(pair_key, left_only)) & set(map(pair_key, right_only))
    return Pairing(
        {name: pairs[name] for name in ours if name in pairs},
        left_only,
        right_only,
        tuple(name for name in (*left_only, *right_only) if pair_key(name) in shared),
        loose and bool(pairs),
    )


def _parts(name: str) -> Key:
    """Folders, then the stem. Only known extensions go, because ids may hold dots."""
    *folders, stem = name.strip().replace("\\", "/").split("/")
    if stem.lower().endswith(PACKED_NIFTI):
        stem = stem[: stem.rfind(".")]
    while (dot := stem.rfind(".")) > 0 and stem[dot:].lower() in _SUFFIXES:
        stem = stem[:dot]
    return (*folders, stem)


def _folded(parts: Key) -> Key:
    return tuple(part.casefold() for part in parts)


def _plain(parts: Key) -> Key:
    """Parts that only name a role, as in `case1/mask`, drop out."""
    stripped = (_AFFIXES.sub("", part) for part in _folded(parts))
    return tuple(part for part in stripped if part) or _folded(parts[-1:])


def _unpadded(parts: Key) -> Key:
    return tuple(_SEPARATOR.sub("_", _LEADING_ZEROS.sub("", part)) for part in _plain(parts))


_LIKENESSES: tuple[Callable[[Key], Key], ...] = (tuple, _folded, _plain, _unpadded)


def _pair(ours: dict[str, Key], theirs: dict[str, Key]) -> dict[str, str]:
    pairs = {name: name for name in ours if name in theirs}
    taken = set(pairs)
    deepest = max(map(len, [*ours.values(), *theirs.values()]), default=0)
    for likeness in _LIKENESSES:
        if len(pairs) == min(len(ours), len(theirs)):
            break
        left, right = ({n: likeness(parts) for n, parts in side.items()} for side in (ours, theirs))
        for depth in range(deepest, 0, -1):
            partners = _singled_out(right, depth)
            for key, name in _singled_out(left, depth).items():
                if name not in pairs and key in partners and partners[key] not in taken:
                    pairs[name] = partners[key]
                    taken.add(partners[key])
    return pairs


def _singled_out(keys: dict[str, Key], depth: int) -> dict[Key, str]:
    """The names whose last parts no other name shares, paired already or not."""
    counts = Counter(key[-depth:] for key in keys.values())
    return {key[-depth:]: name for name, key in keys.items() if counts[key[-depth:]] == 1}


def _without_shared_ends(names: dict[str, Key]) -> dict[str, Key]:
    """Drop the words that start or end every stem, such as a model's name."""
    words = [_SEPARATOR.split(parts[-1].casefold()) for parts in names.values()]
    if len({tuple(each) for each in words}) < 2:
        return names
    start = _shared_start(words)
    end = _shared_start([each[start:][::-1] for each in words])
    return {
        name: (*parts[:-1], "_".join(each[start : len(each) - end]))
        for (name, parts), each in zip(names.items(), words, strict=True)
    }


def _shared_start(words: list[list[str]]) -> int:
    columns = zip(*words, strict=False)
    return len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
