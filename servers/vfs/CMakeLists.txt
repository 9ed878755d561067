file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
riffle_component(NAME vfs SOURCES ${sources})
