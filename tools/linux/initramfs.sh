# Makes $PREFIX/vmlinuz and $PREFIX/initramfs from the unpacked packages in $KERNEL and $BUSYBOX.
# Our own init runs there, so that the host talks to Linux just as it does to Riffle.

# Each module comes after those that it needs.
modules="virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci virtio_console
         virtio-rng crc32c_generic virtio_blk failover net_failover virtio_net"

umask 022
mkdir root
cd root
mkdir -p bin dev etc lib/modules mnt proc root sbin sys tmp usr/bin usr/local/bin usr/sbin var/tmp
chmod 700 root
chmod 1777 tmp var/tmp
install -m 644 "$ROOT/userland/etc/passwd" "$ROOT/userland/etc/group" etc
install -m 755 "$RECIPE/start.sh" init
$COMPILE -I"$ROOT" -Wl,--wrap=reboot -s -o sbin/init "$ROOT"/userland/init/*.c "$RECIPE/unmount.c"

install -m 755 "$BUSYBOX/bin/busybox" bin
for applet in $(bin/busybox --list); do
    [ -e "bin/$applet" ] || ln -s busybox "bin/$applet"
done

for module in $modules; do
    if ! grep -q "/$module.ko" "$KERNEL"/lib/modules/*/modules.builtin; then
        cp "$(find "$KERNEL/lib/modules" -name "$module.ko")" lib/modules
        echo "$module" >>lib/modules/order
    fi
done

find . | sort | bin/busybox cpio -o -H newc -R 0:0 >"$PREFIX/initramfs"
cp "$KERNEL"/boot/vmlinuz-* "$PREFIX/vmlinuz"
