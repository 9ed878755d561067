#!/bin/sh -e
# Linux's first process. It sets up the devices that Riffle's init expects, then becomes that init.
# If a step fails, the kernel panics, and the log says why.

mount -t devtmpfs none /dev
mkdir /dev/pts
mount -t devpts -o gid=5,mode=620 none /dev/pts
mount -t proc none /proc
mount -t sysfs none /sys
while read -r module; do
    insmod "/lib/modules/$module.ko"
done </lib/modules/order

# The kernel's own console is the log, on COM2.
ln -sf ttyS0 /dev/console
ln -s /proc/self/fd /dev/fd
ln -s /proc/self/fd/0 /dev/stdin
ln -s /proc/self/fd/1 /dev/stdout
ln -s /proc/self/fd/2 /dev/stderr

ip link set lo up
if [ -e /sys/class/net/eth0 ]; then
    ip address add 10.0.2.15/24 dev eth0
    ip link set eth0 up
fi
if [ -b /dev/vda ]; then
    mount -t ext4 /dev/vda /mnt
fi

# The host announces its port a moment after the driver has loaded.
until [ -c /dev/vport*p1 ]; do
    usleep 1000
done
ln -s /dev/vport*p1 /dev/host
exec /sbin/init
