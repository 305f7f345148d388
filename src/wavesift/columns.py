"""Finding a column by the name that a user typed."""

import unicodedata
from collections.abc import Iterable

from wavesift.errors import InputError, listing, suggest


def name_key(name: object) -> str:
    """A name without what people vary: letter case, spacing and the form of accents."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def match_column(columns: Iterable[str], name: str, origin: object) -> str | None:
    """The column called `name`, whatever its letter case and spaces, or None.

    `origin` names the file in the error for a name that fits several columns.
    """
    columns = list(columns)
    if name in columns:
        return name
    wanted = name_key(name)
    found = [column for column in columns if name_key(column) == wanted]
    if len(found) > 1:
        raise InputError(
            f"{origin}: '{name}' could be any of the columns {listing(found)}. Spell it exactly."
        )
    return found[0] if found else None


def find_column(columns: Iterable[str], name: str, origin: object, advice: str = "") -> str:
    """As `match_column`, but a missing column is an error with `advice` or the near matches."""
    columns = list(columns)
    found = match_column(columns, name, origin)
    if found is None:
        advice = advice or suggest(name, columns)
        raise InputError(f"{origin}: there is no column '{name}'. {advice}")
    return found
