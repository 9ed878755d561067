riffle_component(NAME cdrom SOURCES main.c ahci.c atapi.c ide.c iso9660.c CORE)
