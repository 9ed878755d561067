"""A booted guest, from the host: its emulator, its channel and its log."""
