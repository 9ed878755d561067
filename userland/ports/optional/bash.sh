# bash, with its own tests.
# source: bash bash_5.2.15.orig.tar.gz 7a315bc0e9d90713159e4390ec1096a41e4f33cd8cc3d1a749a8e5ad56600f51
# needs: ncurses

./configure --prefix=/usr --without-bash-malloc --disable-nls
make all recho zecho printenv xcase
install -D -t "$DESTDIR/bin" bash
install -D -t "$DESTDIR/usr/share/bash/tests" recho zecho printenv xcase
cp -R tests config.h version.h y.tab.c "$DESTDIR/usr/share/bash"
