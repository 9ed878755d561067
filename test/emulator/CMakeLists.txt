function(riffle_bare_program name)
    add_executable(${name} start.S bare.c ${ARGN})
    riffle_guest_target(${name} FREESTANDING)
    target_compile_options(${name} PRIVATE -mgeneral-regs-only -mno-red-zone -fno-stack-protector)
    target_link_options(${name} PRIVATE
        -static --oformat=binary "--script=${CMAKE_CURRENT_SOURCE_DIR}/image.ld")
endfunction()

# A test of the emulator's privileged behaviour. system/heap/test_emulator.py boots it.
riffle_bare_program(emulator_test main.c pcid.c bounds.c tags.c strings.c)
# Loops whose misses are known. system/cycles/test_known_misses.py boots it.
riffle_bare_program(known_misses known_misses.c)
