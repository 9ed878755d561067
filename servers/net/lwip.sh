# Installs lwIP's headers, and the parts of its core that net uses as one file, lwip.c. Each build
# of net compiles that with layouts of its own.
cd src

# change FILE SED-ARGUMENT...: fails if nothing changes.
change() {
    file=$1
    shift
    sed -E -i.old "$@" "$file"
    ! cmp -s "$file" "$file.old" && rm "$file.old"
}

# Reassembly keeps pointers in the packets' bytes, where a move would miss them. lwipopts.h gives
# them a member of struct pbuf.
change core/ipv4/ip4_frag.c -e '/^PACK_STRUCT_BEGIN/,/^PACK_STRUCT_END/d' \
    -e 's/\(struct ip_reass_helper \*\)([a-z_>-]+)->payload/\&\1->fragment/'

# A bare ACK at the edge of a closed window, or one probe past it, needs no answer. Otherwise two
# peers that have both stopped reading acknowledge each other for ever.
change core/tcp_in.c '/!TCP_SEQ_BETWEEN\(seqno, pcb->rcv_nxt, pcb->rcv_nxt /s/wnd - 1/wnd + 1/'

# A counter would tell any peer how many packets go to others, and which fragments to forge.
change core/ipv4/ip4.c -e 's/lwip_htons\(ip_id\)/(u16_t)LWIP_RAND()/' \
    -e '/^static u16_t ip_id;|\+\+ip_id;/d'

# A SYN backs off like any other segment.
change core/tcp.c '/^tcp_slowtmr/,/^}/s/if \(pcb->state != SYN_SENT\) \{/{/'

# When memory is short, a new connection fails, and ends no other that still has bytes to send.
change core/tcp.c '/^ +tcp_kill_(state|prio)\(/d'

# The rest replaces each search of a list by a look-up in index.c.
change include/lwip/tcp.h 's/^  void \*callback_arg; \\/&\n  struct tcp_places places; \\/'

# look_up FILE FUNCTION VARIABLE LIST PORT: a loop over LIST sees only the chain of PORT.
look_up() {
    change "$1" "/^$2\\(/,/^}/s/for \\($3 = .*->next\\)/for ($3 = (void *)index_first_at($4, $5); \
$3; $3 = (void *)index_next_at((struct tcp_pcb *)$3))/"
}
look_up core/tcp.c tcp_bind cpcb 'tcp_pcb_lists[i]' port
look_up core/tcp.c tcp_connect cpcb 'tcp_pcb_lists[i]' 'pcb->local_port'
look_up core/tcp.c tcp_listen_with_backlog_and_err lpcb '\&tcp_listen_pcbs.pcbs' 'pcb->local_port'
look_up core/tcp_in.c tcp_input lpcb '\&tcp_listen_pcbs.pcbs' 'tcphdr->dest'
change core/tcp.c '/^tcp_remove_listener/,/^}/s/pcb->next/index_next_at(pcb)/'
change core/tcp.c 's/(tcp_remove_listener\()\*(tcp_pcb_lists\[i\])/\1index_first_at(\2, pcb->local_port)/'
change core/tcp.c '/^tcp_slowtmr/,/^}/s/(prev->next|tcp_[a-z]+_pcbs) = pcb->next;/index_remove(pcb);/'
change core/tcp_in.c \
    's/for \(pcb = (tcp_[a-z]+_pcbs); .*\)/for (pcb = index_find(\&\1, index_ends_of(tcphdr)); pcb; pcb = NULL)/'
change core/tcp_in.c '/^tcp_input\(/,/^}/s/if \(prev != NULL\)/if (0)/' # no moving to the front

change core/udp.c '/^udp_input\(/,/^}/s/udp_pcbs/(*index_datagrams(dest))/g'
change core/udp.c '/^udp_bind\(/,/^}/s/udp_pcbs/(*index_datagrams(port))/g'
change core/udp.c '/^udp_(connect|remove)\(/,/^}/s/udp_pcbs/(*index_datagrams(pcb->local_port))/g'
change core/udp.c \
    's/for \(upcb = udp_pcbs/for (u16_t i = 0; i < INDEX_BUCKETS; i++) for (upcb = *index_datagrams(i)/'

cp -R include "$PREFIX"
mkdir "$PREFIX/source"
printf '#include "%s"\n' lwip_memory.h index.h >"$PREFIX/lwip.c"

# tcp_in.c is last, because its variables have names such as `flags`.
for file in core/def core/inet_chksum core/init core/ip core/netif core/pbuf core/udp \
    core/ipv4/dhcp core/ipv4/etharp core/ipv4/icmp core/ipv4/ip4 core/ipv4/ip4_addr \
    core/ipv4/ip4_frag netif/ethernet core/tcp core/tcp_out core/tcp_in; do
    cp "$file.c" "$PREFIX/source"
    echo "#include \"source/${file##*/}.c\"" >>"$PREFIX/lwip.c"
done
