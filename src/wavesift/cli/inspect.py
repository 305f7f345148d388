"""`wavesift inspect`."""

from pathlib import Path

from wavesift.cli.options import Output
from wavesift.cli.reading import Reading

_READING, _OUTPUT = Reading(), Output()


def inspect(data: list[Path], /, *, reading: Reading = _READING, output: Output = _OUTPUT) -> None:
    """Show what wavesift reads from your files, and what deserves a second look.

    Parameters
    ----------
    data
        Tables, instrument files or folders of spectra.
    """
    from wavesift.cli.terminal import show_result
    from wavesift.studies.inspect import inspect_spectra

    show_result(inspect_spectra(reading.read(data)), output)
