# The kernel, with bugs that a program can use. No image holds it.
file(GLOB bugs CONFIGURE_DEPENDS *.c ../faults/planted.c ../faults/escape.S)
riffle_build(NAME stray_kernel FREESTANDING TEST_ONLY OPTIONS ${KERNEL_OPTIONS}
    SOURCES ${KERNEL_SOURCES} ${bugs} LINK_OPTIONS --wrap=calls_dispatch
    ALSO_WITHOUT call-targets shadow-stack)
