"""Which labels of a category are one level, spelled in several ways."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

_WORD = re.compile(r"(?<!\w)(?:[^\W\d]{3,}|no|ja|ok|on|sí)(?!\w)")
_GENOTYPE = re.compile(r"(?:(\w)\1\W?)+")
_SHORT = 4  # up to this length, capitals in odd places make a code


def merged_spellings(labels: Iterable[str]) -> dict[str, str]:
    """For each label that is an earlier one in other capitals, that earlier one. Codes stay apart.

    >>> merged_spellings(["North", "NORTH", "AA", "Aa"])
    {'NORTH': 'North'}
    """
    spellings = defaultdict(list)
    for label in dict.fromkeys(labels):
        spellings[_folded(label)].append(label)
    return {
        later: alike[0]
        for folded, alike in spellings.items()
        if len(alike) > 1 and _is_one_word(folded, alike)
        for later in alike[1:]
    }


def lookalikes(labels: Iterable[str]) -> tuple[str, ...]:
    """The first two labels that differ only in capitals, spaces or punctuation, if there are any."""
    seen: dict[str, str] = {}
    for label in labels:
        if (first := seen.setdefault(re.sub(r"\s|[.,](?!\d)", "", _folded(label)), label)) != label:
            return first, label
    return ()


def _folded(label: str) -> str:
    return normalize("NFKC", label).casefold()


def _is_one_word(folded: str, spellings: Sequence[str]) -> bool:
    """Whether capitals mean nothing here. They do in genotypes (AaBb), ratings (Aaa) and keys (aXb)."""
    if not _WORD.search(folded) or _GENOTYPE.fullmatch(folded) or len(set(folded)) == 1:
        return False
    odd = sum(text not in (text.lower(), text.upper(), text.title(), text.capitalize()) for text in spellings)
    return odd <= (len(folded) > _SHORT)
