"""Numbers and gaps as people write them. What can be read in two ways is refused."""

import re
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from germane.arguments import Name

# The last one marks the end of a file from DOS.
GAPS = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\x1a"})
# Among words these could be a level, but not among numbers.
NUMBER_GAPS = frozenset({gap.casefold() for gap in GAPS} | {"none", "n.a.", ".", "-", "--", "–", "—", "\\n"})

_SIGNS = "$¢£¥฿₠-⃀円元원"
_CURRENCY_WORDS = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP GHS HKD HRK HUF IDR ILS INR ISK JPY KES "
    "KRW KWD MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND "
    "ZAR Euro euro euros Fr SFr Ft Kč kn kr Kr KSh lei R RM Rp Rs S/ TL zł грн лв руб"
)
_WORD = rf"(?:{'|'.join(_CURRENCY_WORDS.split())})\.?"
_CURRENCY = re.compile(
    rf"(?:[A-Z]{{1,3}})?[{_SIGNS}]"
    # Letters glued to the front of a whole number make a code, as in RM101.
    rf"|(?<![^\s(+-])(?!R \d+$){_WORD}(?=\s+[\d(+-]|[+-]?\d+[.,'’]\d)"
    rf"|(?<=[\d\s-])(?!(?<=\d)R$){_WORD}(?=\)?$)"
)
_PLAIN_SIGNS = str.maketrans("−–－＋．，％￥０１２３４５６７８９", "---+.,%¥0123456789")
_PLAIN = re.compile(r"[\d.,-]*", re.ASCII)
_DECORATION = re.compile(r"%|(?<=\d)[\s'’ʼ](?=\d{3}(?!\d))|(?<=^[+-])\s+")
_NO_CENTS = re.compile(r"(?<=\d[.,])-+$")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:(?:[1-9]\d{{0,2}}(?:[{other}]\d{{2,3}})*[{other}]\d{{3}}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[+-]?\d+)?|inf|infinity)",
        re.IGNORECASE,
    )
    for mark, other in (".,", ",.")
}
_EITHER_POINT = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_HUNDREDS = re.compile(r"[+-]?[1-9]\d\d")
_GROUPED = re.compile(r"\d[,'’\s]\d{3}(?!\d)|\d\.\d{3},")
_WITH_UNIT = re.compile(r"[<>~≤≥]?\s*[+-]?\d+(?:[.,]\d+)*\s*([^\d\s]{0,8}\d?)")


def numbers(name: Name, texts: Sequence[str], decimal: str | None = None) -> NDArray[np.float64]:
    """The number in each text, or NaN. Unless given, the decimal mark is the one that fits more of them.

    >>> numbers("price", ["1.234,5 €", "−7,25", "free"]).tolist()
    [1234.5, -7.25, nan]
    """
    if len(texts) > 1 and all(text[-1:] == "-" and text[:-1].isdecimal() for text in texts):
        return np.full(len(texts), np.nan)  # classes such as 50- and 55-, not debts
    bare = [_undecorated(text) for text in texts]
    values = _with_mark(bare, decimal) if decimal else _with_likelier_mark(name, bare)
    _refuse_mixed_currencies(
        name, [t for t, b, v in zip(texts, bare, values, strict=True) if t != b and v == v]
    )
    values[_accounting_zeros(texts)] = 0
    return values


def is_number(text: str) -> bool:
    """Whether `text` is a number, with either decimal mark."""
    bare = _undecorated(text)
    return any(pattern.fullmatch(bare) for pattern in _NUMBER.values())


def is_gap(text: str) -> bool:
    """Whether `text` is a gap where numbers or times are expected."""
    return text.strip().casefold() in NUMBER_GAPS


def shows_decimal(text: str, mark: str) -> bool:
    """Whether `text` is a number only if `mark` is the decimal mark."""
    bare = _undecorated(text)
    return [other for other, pattern in _NUMBER.items() if pattern.fullmatch(bare)] == [mark]


def doubtful_point(texts: Collection[str], *, beside_hundreds: bool) -> str | None:
    """A text such as 1.244 whose point may mark decimals or thousands, if no other text settles it.

    Args:
        beside_hundreds: Doubt it only if there is also a text such as 961, as among whole numbers.
    """
    bare = [_undecorated(text) for text in texts]
    if any(shows_decimal(text, mark) for text in bare for mark in ".," if mark in text):
        return None
    if beside_hundreds and not any(map(_HUNDREDS.fullmatch, bare)):
        return None
    return min(filter(_EITHER_POINT.fullmatch, bare), default=None)


def two_readings(name: Name, text: str) -> ValueError:
    """The error for a number whose point or comma has two readings."""
    return ValueError(
        f"In column {name!r}, the {'comma' if ',' in text else 'point'} in {text!r} may mark decimals or "
        "thousands: write the numbers without separators or, for a file, give --decimal . or --decimal ,"
    )


def _with_likelier_mark(name: Name, bare: Sequence[str]) -> NDArray[np.float64]:
    if doubtful := doubtful_point(bare, beside_hundreds=True):
        raise two_readings(name, doubtful)
    point = _with_mark(bare, ".")
    if not np.isnan(point).any() and not any("," in text for text in bare):
        return point
    comma = _with_mark(bare, ",")
    lead = np.isnan(comma).sum() - np.isnan(point).sum()
    if lead == 0 and (differ := (np.abs(point) < np.inf) & ~np.isnan(comma) & (point != comma)).any():
        raise two_readings(name, bare[differ.argmax()])
    return point if lead >= 0 else comma


def _undecorated(text: str) -> str:
    """Without currency, percent sign or spaces between thousands, and with a plain minus in front."""
    if not _PLAIN.fullmatch(text):
        text = _CURRENCY.sub("", text.translate(_PLAIN_SIGNS).strip(), count=1).strip()
        text = _DECORATION.sub("", text).strip()
    if text[:1] == "(" and text[-1:] == ")":
        return f"-{text[1:-1].strip()}"
    if text[-1:] == "-" and (text := _NO_CENTS.sub("00", text))[-1] == "-":  # 12.- has no cents; 12- is owed
        return f"-{text[:-1].strip()}"
    return text


def _with_mark(texts: Sequence[str], mark: str) -> NDArray[np.float64]:
    plain = str.maketrans({",": None, ".": None} | {mark: "."})
    return np.array([float(t.translate(plain)) if _NUMBER[mark].fullmatch(t) else np.nan for t in texts])


def _accounting_zeros(texts: Sequence[str]) -> list[int]:
    """Which texts are the dash that the accounting format of a spreadsheet shows for zero.

    That dash has a currency, or is padded to the place of the units while the amounts are not. A bare dash
    is a gap, as is one in a column that is all padded to one width.
    """
    dashes = [i for i, text in enumerate(texts) if ("-" in text or "–" in text) and _undecorated(text) == "-"]
    if not dashes:
        return []
    amounts = [text for text in texts if is_number(text)]
    is_aligned = any(text.endswith("  ") for text in amounts) or (
        len(amounts) > 1 and len({len(text) for text in (*amounts, texts[dashes[0]])}) == 1
    )
    are_money = any(_CURRENCY.search(text.strip()) or _GROUPED.search(text) for text in amounts)
    padding = " " if are_money else "  "
    return [
        i
        for i in dashes
        if _CURRENCY.search(texts[i].strip()) or (texts[i].endswith(padding) and not is_aligned)
    ]


def _refuse_mixed_currencies(name: Name, amounts: Sequence[str]) -> None:
    found = sorted({match[0].rstrip(".") for text in amounts if (match := _CURRENCY.search(text.strip()))})
    if len(codes := [currency for currency in found if re.fullmatch("[A-Z]{3}", currency)]) > 1:
        raise ValueError(
            f"Column {name!r} holds amounts in both {codes[0]} and {codes[1]}: "
            "convert them to one currency, or exclude the column."
        )


def refuse_units(name: Name, texts: Sequence[str]) -> None:
    """Refuse measurements such as '12.5 kg', which would otherwise pass for categories or identifiers."""
    if len(texts) <= 20 or not all(map(_WITH_UNIT.fullmatch, texts)):
        return
    if len({match and match[1] for match in map(_WITH_UNIT.fullmatch, texts)}) <= 3:
        raise ValueError(
            f"Column {name!r} holds numbers with units, such as {texts[0]!r}: "
            "remove the units, exclude the column, or declare it categorical."
        )
