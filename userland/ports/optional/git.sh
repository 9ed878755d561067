# git, without what needs Perl, Tcl or curl.
# source: git git_2.39.5.orig.tar.xz c58da92c378df4a986ca33266897a7397e86c22ee266a284d8c2432c39066b59
# needs: zlib

./configure --prefix=/usr --sysconfdir=/etc --without-tcltk
make install NO_PERL=1 NO_GETTEXT=1 INSTALL_SYMLINKS=1
