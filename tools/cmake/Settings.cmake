# What the user may choose about a build. The same settings give the same bytes.

if(NOT DEFINED RIFFLE_SEED)
    file(READ /dev/urandom random_digits LIMIT 8 HEX)
    string(SUBSTRING "${random_digits}" 0 15 random_digits)
    math(EXPR fresh_seed "0x${random_digits}")
endif()
set(RIFFLE_SEED "${fresh_seed}" CACHE STRING "The seed of what the passes leave to no placement")
if(NOT RIFFLE_SEED MATCHES "^[0-9]+$")
    message(FATAL_ERROR "RIFFLE_SEED must be a whole number, not '${RIFFLE_SEED}'")
endif()

option(RIFFLE_ASR "Randomize layouts" ON)
set(RIFFLE_WITHOUT "" CACHE STRING "Transformations to leave out")
set(RIFFLE_PASS_PLUGINS "" CACHE STRING "The user's own LLVM pass plugins, run at each build's link")
