"""The stages of the beat detector. They work at about 50 Hz and count time in samples."""
