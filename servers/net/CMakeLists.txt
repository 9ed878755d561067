riffle_third_party(NAME lwip
    SOURCE lwip lwip_2.1.3+dfsg1.orig.tar.xz
        0a8276d09fc4e97bbba2f953d74af2388fc2195ea156be9d7589e297a68fde24
    SCRIPT lwip.sh
    OUTPUTS lwip.c)

set(lwip "${RIFFLE_THIRD_PARTY}/lwip")
set_source_files_properties("${lwip}/lwip.c" PROPERTIES COMPILE_OPTIONS -w)

# Not as system headers, because the structs that those define keep their layout.
file(GLOB sources CONFIGURE_DEPENDS *.c)
riffle_component(NAME net SOURCES ${sources} "${lwip}/lwip.c" DEPENDS third_party_lwip
    OPTIONS "-I${lwip}/include" "-I${CMAKE_CURRENT_SOURCE_DIR}")
