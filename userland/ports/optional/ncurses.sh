# ncurses, a library. The release has the descriptions of terminals.
# source: ncurses ncurses_6.4.orig.tar.gz 6931283d9ac87c5073f30b6290c4c75f21632bb4fc3603ac8100812bed248159

./configure --prefix=/usr --enable-widec --disable-lib-suffixes --disable-db-install \
    --without-ada --without-cxx --without-debug --without-manpages --without-progs --without-tests
make
make install
