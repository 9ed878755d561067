"""`riffle audit`: checks each defence from outside the guest.

It believes nothing that the guest says. It reads the CPU's registers and RAM through the emulator,
and shares no code with the kernel. docs/audit.md lists the properties.
"""
