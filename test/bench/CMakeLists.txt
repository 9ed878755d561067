# What `riffle bench` copies into the guest, beside this folder's scripts.
riffle_program(NAME peak_memory SOURCES peak_memory.c)
riffle_program(NAME null_calls SOURCES null_calls.c)
add_custom_target(bench_programs DEPENDS program_peak_memory program_null_calls)
