"""`riffle cc`, the C compiler for guest programs, and the sysroot that it compiles against."""
