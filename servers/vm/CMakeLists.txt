riffle_component(NAME vm SOURCES main.c space.c ranges.c mapping.c heap.c placement.c store.c CORE)
