file(GLOB sources CONFIGURE_DEPENDS
    *.c "${PROJECT_SOURCE_DIR}/libc/placer/*.c" "${PROJECT_SOURCE_DIR}/libc/loader/*.c")
riffle_component(NAME rm SOURCES ${sources} CORE)
