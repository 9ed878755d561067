file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c "${PROJECT_SOURCE_DIR}/lib/placer/*.c")
riffle_component(NAME pm SOURCES ${sources})
