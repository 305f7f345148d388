"""The command line: the only code that prints."""

from wavesift.cli.app import main

__all__ = ["main"]
