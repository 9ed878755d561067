# Keeps libc++'s tests of the standard, and the headers that they share.
mv libcxx/test/std libcxx/test/support "$PREFIX"
