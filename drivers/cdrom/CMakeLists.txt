riffle_component(NAME cdrom SOURCES main.c atapi.c iso9660.c CORE)
