# The kernel, with bugs that a program can use. No image holds it.
file(GLOB bugs CONFIGURE_DEPENDS *.c)
riffle_builds(NAME stray_kernel FREESTANDING TEST_ONLY COUNT 1 OPTIONS ${KERNEL_OPTIONS}
    SOURCES ${KERNEL_SOURCES} ${bugs} LINK_OPTIONS --wrap=calls_dispatch)
