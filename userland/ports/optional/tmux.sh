# tmux.
# source: tmux tmux_3.3a.orig.tar.gz e4fd347843bd0772c4f48d6dde625b0b109b7a380ff15db21e97c11a4dcdf93f
# needs: ncurses libevent

./configure --prefix=/usr --sysconfdir=/etc
make install
