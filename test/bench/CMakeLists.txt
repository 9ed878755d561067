# What `riffle bench` copies into the guest, beside this folder's scripts.
riffle_program(NAME peak_memory SOURCES peak_memory.c)
