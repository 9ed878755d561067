# A bare-metal test of the emulator's privileged behaviour. system/heap/test_emulator.py boots it.
add_executable(emulator_test start.S main.c pcid.c bounds.c tags.c)
riffle_guest_target(emulator_test FREESTANDING)
target_compile_options(emulator_test PRIVATE -mgeneral-regs-only -mno-red-zone -fno-stack-protector)
target_link_options(emulator_test PRIVATE
    -static --oformat=binary "--script=${CMAKE_CURRENT_SOURCE_DIR}/image.ld")
