riffle_component(NAME tmpfs SOURCES contents.c directory.c inode.c main.c names.c store.c sweep.c)
