# CMake's toolchain under `riffle env`. The programs that it makes can run, so the build counts as
# a native one, and try_run and ctest need no emulator.
set(CMAKE_SYSTEM_NAME Riffle)
set(CMAKE_SYSTEM_VERSION 0.1)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_CROSSCOMPILING FALSE)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
list(REMOVE_DUPLICATES CMAKE_MODULE_PATH)

find_program(CMAKE_AR llvm-ar-19)
find_program(CMAKE_RANLIB llvm-ranlib-19)

# Libraries are found only in the prefixes, in the project, and where the command line says. The
# host's would not link, or worse, would.
string(REPLACE ":" ";" RIFFLE_PREFIXES "$ENV{RIFFLE_PREFIXES}")
list(APPEND RIFFLE_PREFIXES "$ENV{RIFFLE_SYSROOT}")
string(REPLACE ":" ";" _riffle_named "$ENV{CMAKE_PREFIX_PATH}")
list(APPEND CMAKE_FIND_ROOT_PATH ${RIFFLE_PREFIXES} ${CMAKE_PREFIX_PATH} ${_riffle_named}
     "${CMAKE_SOURCE_DIR}" "${CMAKE_BINARY_DIR}")
list(REMOVE_DUPLICATES CMAKE_FIND_ROOT_PATH)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
