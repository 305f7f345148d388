"""Find the few variables that matter in an optical measurement, with an honest error."""

from wavesift.lazy import exports

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = exports(
    __name__,
    {
        "InputError": "errors",
        "Spectra": "spectra.data",
        "read_spectra": "io.spectra",
        "ppg": "ppg",
    },
)
