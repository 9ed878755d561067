# libevent, a library.
# source: libevent libevent_2.1.12-stable.orig.tar.gz 92e6de1be9ec176428fd2367677e61ceffc2ee1cb119035037a27d346b0403bb

./configure --prefix=/usr --disable-openssl --disable-samples --disable-libevent-regress
make install
