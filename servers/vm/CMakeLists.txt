file(GLOB sources CONFIGURE_DEPENDS *.c)
riffle_component(NAME vm SOURCES ${sources} CORE)
