"""`riffle requests`: reads the tables of requests, for the manual and for the fuzzer."""
