"""The one exception that callers need to catch."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Real
from pathlib import Path


class InputError(ValueError):
    """Something that the user gave is unusable. The message has the cause and the remedy."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`, offering the nearest."""
    names = sorted(known)
    nearest = get_close_matches(str(name), names, n=1)
    remedy = f"Did you mean '{nearest[0]}'?" if nearest else f"Use one of: {', '.join(names)}."
    return InputError(f"Unknown {kind} '{name}'. {remedy}")


@contextmanager
def reading(path: Path, expected: str) -> Iterator[None]:
    """Turns whatever a parser raises into an error that names the file."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Expected {expected}.")
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        cause = f"it lacks {cause}" if isinstance(error, KeyError) else cause
        raise InputError(f"Cannot read {path} as {expected}: {cause}") from error


def require_count(**values: object) -> None:
    for name, value in values.items():
        if not isinstance(value, int) or value < 1:
            raise InputError(f"{name} must be a whole number from 1, not {value!r}.")


def require_probability(**values: object) -> None:
    for name, value in values.items():
        if not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise InputError(f"{name} must be from 0 to 1, not {value!r}.")
