file(GLOB sources CONFIGURE_DEPENDS
    *.c "${PROJECT_SOURCE_DIR}/lib/placer/*.c" "${PROJECT_SOURCE_DIR}/lib/loader/*.c")
riffle_component(NAME rm SOURCES ${sources} CORE)
