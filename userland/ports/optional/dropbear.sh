# Dropbear, an SSH server and client. It would record each login in wtmp twice, once as wtmpx.
# source: dropbear dropbear_2022.83.orig.tar.bz2 bc5a121ffbc94b5171ad5ebe01be42746d50aa797c9549a4639894a16749443b
# asr: yes

./configure --prefix=/usr --disable-zlib --disable-wtmpx
make install MULTI=1 PROGRAMS="dropbear dbclient dropbearkey dropbearconvert scp"
mkdir -p "$DESTDIR/etc/dropbear" "$DESTDIR/var/log" "$DESTDIR/var/run"
touch "$DESTDIR/var/log/lastlog" "$DESTDIR/var/log/wtmp"
