file(GLOB sources CONFIGURE_DEPENDS *.c)
riffle_component(NAME ext2 SOURCES ${sources})
