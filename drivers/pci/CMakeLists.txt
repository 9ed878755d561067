# Its one struct is so small that a share of its size would leave every build the same layout.
riffle_component(NAME pci SOURCES config.c main.c CORE PADDING absolute:0:64)
