riffle_component(NAME ext2 SOURCES
    allocate.c attributes.c cache.c device.c directory.c features.c file.c group.c index.c inode.c
    journal.c main.c map.c mount.c names.c orphan.c replay.c transaction.c volume.c)
