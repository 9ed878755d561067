"""`riffle env`: builds for Riffle on the host, with the build's own programs run in a guest."""
