riffle_program(NAME mount SOURCES mount.c DESTINATION /bin)
riffle_install(LINK mount AS /bin/umount)
