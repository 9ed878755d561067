# Finds the tools, before project() chooses compilers. The passes load into clang and lld, so all
# three must be LLVM 19.

function(riffle_find_tool variable program package)
    find_program(${variable} ${program} HINTS /usr/bin /usr/sbin)
    if(NOT ${variable})
        message(FATAL_ERROR "${program} is missing: run `apt-get install ${package}`")
    endif()
endfunction()

riffle_find_tool(RIFFLE_CLANG clang-19 clang-19)
riffle_find_tool(RIFFLE_CLANGXX clang++-19 clang-19)
riffle_find_tool(RIFFLE_LLD ld.lld-19 lld-19)
riffle_find_tool(RIFFLE_AR llvm-ar-19 llvm-19)
riffle_find_tool(RIFFLE_RANLIB llvm-ranlib-19 llvm-19)
riffle_find_tool(RIFFLE_OBJCOPY llvm-objcopy-19 llvm-19)
riffle_find_tool(RIFFLE_PYTHON3 python3 python3)

set(CMAKE_C_COMPILER "${RIFFLE_CLANG}")
set(CMAKE_ASM_COMPILER "${RIFFLE_CLANG}")
set(CMAKE_CXX_COMPILER "${RIFFLE_CLANGXX}")
set(CMAKE_AR "${RIFFLE_AR}")
set(CMAKE_RANLIB "${RIFFLE_RANLIB}")

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# `${RIFFLE_PYTHON} riffle.NAME` runs a module of tools/python.
cmake_path(REPLACE_FILENAME CMAKE_CURRENT_LIST_DIR python OUTPUT_VARIABLE python_modules)
set(RIFFLE_PYTHON "${CMAKE_COMMAND}" -E env "PYTHONPATH=${python_modules}" "${RIFFLE_PYTHON3}" -m)
