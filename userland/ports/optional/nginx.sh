# nginx, without TLS. It waits with poll, since select would limit it to 1,024 descriptors.
# source: nginx nginx_1.22.1.orig.tar.gz 9ebb333a9e82b952acd3e2b4aeb1d4ff6406f72491bab6cd9fe69f0dea737f31
# needs: pcre2 zlib
# asr: yes

./configure --prefix=/var/lib/nginx --sbin-path=/usr/sbin/nginx --conf-path=/etc/nginx/nginx.conf \
    --pid-path=/var/run/nginx.pid --error-log-path=/var/log/nginx/error.log \
    --http-log-path=/var/log/nginx/access.log --user=nobody --group=nogroup --without-select_module
make install
