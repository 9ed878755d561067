"""Building Riffle, and the third-party code that it needs."""
