"""`riffle cc`, the C compiler for guest programs, and the sysroot that it compiles against.

A build runs it hundreds of times, and loading pathlib, re or subprocess takes longer than compiling
a small file. So a plain compilation or link loads only `os`, and the rest waits until it is needed.
"""
