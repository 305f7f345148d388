"""The error that stands for bad input, and help in wording it."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The input cannot be used. The message names the place and the remedy."""


def listing(items: Iterable[object], limit: int = 10) -> str:
    """Join items for a message, cutting a long list short."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def suggest(name: str, known: Iterable[object]) -> str:
    """A sentence with the near matches of a mistyped name, or else with the choices."""
    choices = {str(choice).casefold(): str(choice) for choice in known}
    near = difflib.get_close_matches(name.casefold(), choices, n=3, cutoff=0.6)
    if near:
        return "Did you mean " + " or ".join(f"'{choices[match]}'" for match in near) + "?"
    return f"Choose from: {listing(choices.values(), 40)}." if choices else "There is none."
