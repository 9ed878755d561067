# The flags with which the kernel and the components are compiled and linked.

set(RIFFLE_TRANSFORMATIONS functions shift globals structs frames calls
    CACHE INTERNAL "What --without may name")

set(without ${RIFFLE_WITHOUT} frames calls)
if(NOT RIFFLE_ASR)
    set(without ${RIFFLE_TRANSFORMATIONS})
endif()
list(REMOVE_ITEM without structs)

set(RIFFLE_METADATA_COMPILE_OPTIONS "")
set(RIFFLE_METADATA_LINK_OPTIONS "")

# The passes run even when all are left out, to tell the placer so.
set(RIFFLE_SEEDED_COMPILE_OPTIONS "")
set(RIFFLE_SEEDED_LINK_OPTIONS
    "--load-pass-plugin=${RIFFLE_PASS_PLUGIN}" -mllvm "-load=${RIFFLE_PASS_PLUGIN}"
    -mllvm -riffle-placed -mllvm -riffle-seed=@SEED@)
foreach(name IN LISTS without)
    list(APPEND RIFFLE_SEEDED_LINK_OPTIONS -mllvm -riffle-without=${name})
endforeach()
