# Not in the root image: `riffle audit` puts it in the guest.
riffle_program(NAME probe_kernel SOURCES probe_kernel.c)
