"""Pulse recordings, from any of the formats that wavesift reads."""

from wavesift.io.recordings.files import RecordingFolder, read_recording

__all__ = ["RecordingFolder", "read_recording"]
