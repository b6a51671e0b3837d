"""A test, built-in or the user's own, made for some data."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from numpy.typing import ArrayLike

from germane.methods.names import label

Test = Callable[..., Sequence[ArrayLike]]  # (base, additions) -> their gains, and their log p-values
MakeTest = Callable[..., Test]


def made(make: MakeTest, X: object, y: object, offered: Mapping[str, object], needed: Iterable[str]) -> Test:
    """`make(X, y)`, with those of the `offered` keywords that it has parameters for and no value yet.

    A first parameter named `bind` is filled too. Without the `needed` keywords its answers would be wrong.
    """
    parameters = inspect.signature(make).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    keywords = {name: value for name, value in offered.items() if takes_any or name in parameters}
    if lacking := [name for name in needed if name not in keywords]:
        raise ValueError(f"This table needs a test that takes {lacking[0]}=, which {label(make)} does not.")
    own = make.keywords if isinstance(make, partial) else {}
    first = (keywords.pop("bind"),) if takes_criterion(make) else ()
    test = make(*first, X, y, **{name: v for name, v in keywords.items() if name not in ("bind", *own)})
    if not callable(test):
        raise TypeError(
            f"A test is a function (X, y) that returns a function (base, additions), but {label(make)} "
            f"returned {type(test).__name__}."
        )
    return test


def takes_criterion(make: MakeTest) -> bool:
    """Whether a test looks for shapes with the criterion of its method."""
    return next(iter(inspect.signature(make).parameters), None) == "bind"
