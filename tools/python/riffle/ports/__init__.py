"""The optional ports, which `riffle run --with` builds once and adds. See docs/ports.md."""
