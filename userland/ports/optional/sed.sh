# GNU sed. /usr/bin comes before busybox's /bin on the PATH.
# source: sed sed_4.9.orig.tar.xz 6e226b732e1cd739464ad6862bd1a1aba42d7982922da7a53519631d24975181

./configure --prefix=/usr
make install
