file(GLOB sources CONFIGURE_DEPENDS *.c "${PROJECT_SOURCE_DIR}/libc/placer/*.c")
riffle_component(NAME pm SOURCES ${sources})
