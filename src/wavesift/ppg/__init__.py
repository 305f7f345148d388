"""From a pulse wave to beats, epochs and features."""

from wavesift.lazy import exports

__getattr__, __dir__, __all__ = exports(
    __name__,
    {
        "find_beats": "beats",
    },
)
