riffle_third_party(NAME lwip
    SOURCE lwip lwip_2.2.1+dfsg1.orig.tar.xz
        83729c274c499d3348e9fbbe043a3113f3fa8953e7efddc7c21c7fcbb1f2b7b1
    SCRIPT lwip.sh
    OUTPUTS lwip.c)

set(lwip "${RIFFLE_THIRD_PARTY}/lwip")
set_source_files_properties("${lwip}/lwip.c" PROPERTIES COMPILE_OPTIONS -w)

# Not as system headers, because the structs that those define keep their layout.
file(GLOB sources CONFIGURE_DEPENDS *.c)
riffle_component(NAME net SOURCES ${sources} "${lwip}/lwip.c" DEPENDS third_party_lwip
    OPTIONS "-I${lwip}/include" "-I${CMAKE_CURRENT_SOURCE_DIR}")
