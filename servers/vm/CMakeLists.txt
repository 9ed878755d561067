riffle_component(NAME vm SOURCES main.c space.c ranges.c area.c mapping.c heap.c placement.c CORE)
