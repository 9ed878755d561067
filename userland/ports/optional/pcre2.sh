# PCRE2, a library.
# source: pcre2 pcre2_10.46.orig.tar.gz 8d28d7f2c3b970c3a4bf3776bcbb5adfc923183ce74bc8df1ebaad8c1985bd07

./configure --prefix=/usr
make install
