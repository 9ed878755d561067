file(GLOB sources CONFIGURE_DEPENDS *.c "${PROJECT_SOURCE_DIR}/servers/ext2/*.c")
# The kernel's header numbers a few errors as newlib does, and the host's C library differs.
riffle_unit_test(NAME ext2 SOURCES ${sources} OPTIONS -D_GNU_SOURCE -Wno-macro-redefined)
