"""`riffle debug`: gdb on the whole machine, with symbols that follow every layout."""
