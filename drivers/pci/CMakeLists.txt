riffle_component(NAME pci SOURCES config.c main.c CORE)
