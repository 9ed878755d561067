riffle_component(NAME vm SOURCES main.c space.c ranges.c area.c mapping.c extension.c heap.c teardown.c placement.c CORE)
