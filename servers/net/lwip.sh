# Installs lwIP's headers, and the parts of its core that net uses as one file, lwip.c. Each build
# of net compiles that with layouts of its own.
cd src

# change FILE SED-ARGUMENT...: fails if nothing changes.
change() {
    file=$1
    shift
    sed -E -i.old "$@" "$file"
    ! cmp -s "$file" "$file.old"
}

# Reassembly keeps pointers in the packets' bytes, where a move would miss them. lwipopts.h gives
# them a member of struct pbuf.
change core/ipv4/ip4_frag.c -e '/^PACK_STRUCT_BEGIN/,/^PACK_STRUCT_END/d' \
    -e 's/\(struct ip_reass_helper \*\)([a-z_>-]+)->payload/\&\1->fragment/'

# A bare ACK at the edge of a closed window, or one probe past it, needs no answer. Otherwise two
# peers that have both stopped reading acknowledge each other for ever.
change core/tcp_in.c '/!TCP_SEQ_BETWEEN\(seqno, pcb->rcv_nxt, pcb->rcv_nxt /s/wnd - 1/wnd + 1/'

cp -R include "$PREFIX"
mkdir "$PREFIX/source"
echo '#include "lwip_memory.h"' >"$PREFIX/lwip.c"

# tcp_in.c is last, because its variables have names such as `flags`.
for file in core/def core/inet_chksum core/init core/ip core/netif core/pbuf core/udp \
    core/ipv4/dhcp core/ipv4/etharp core/ipv4/icmp core/ipv4/ip4 core/ipv4/ip4_addr \
    core/ipv4/ip4_frag netif/ethernet core/tcp core/tcp_out core/tcp_in; do
    cp "$file.c" "$PREFIX/source"
    echo "#include \"source/${file##*/}.c\"" >>"$PREFIX/lwip.c"
done
