riffle_component(NAME hostfs SOURCES attributes.c contents.c host.c inode.c listing.c main.c names.c
                                     open.c place.c wire.c)
