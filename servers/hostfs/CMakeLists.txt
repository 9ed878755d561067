file(GLOB sources CONFIGURE_DEPENDS *.c)
riffle_component(NAME hostfs SOURCES ${sources})
