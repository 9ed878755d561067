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
change core/ipv6/ip6_frag.c -e '/^PACK_STRUCT_BEGIN/,/^PACK_STRUCT_END/d' \
    -e 's/\(struct ip6_reass_helper ?\*\) ?([a-z_>-]+)->payload/\&\1->fragment/' \
    -e '/LWIP_ASSERT\("sizeof\(struct ip6_reass_helper/,+1d' -e '/orig_hdr.*sizeof\(\*iprh\)/d' \
    -e 's/ip6_reass_helper/ip_reass_helper/g' -e 's/reassdatagrams/ip6_&/g'

# Fragments that add up to more than a pbuf can hold are dropped, and are no reason to stop.
change core/ipv6/ip6_frag.c 's/start > \(0xFFFF - len\)/start > (0xFFFF - IP6_HLEN - len)/'
change core/ipv6/ip6_frag.c '/LWIP_ASSERT\("ip6_reass: moving/d'

# With a path's MTU below the size of the headers, fragmenting would never end.
change core/ipv6/nd6.c 's/LWIP_MIN\(pmtu, 0xFFFF\)/LWIP_MAX(LWIP_MIN(pmtu, inp->mtu), IP6_MIN_MTU_LENGTH)/'

# The loopback has all of 127.0.0.0/8, and takes packets from ::1 to this host's other addresses.
change core/ipv4/ip4.c \
    '/^ip4_input_accept/,/^}/s/ip4_addr_eq\((ip4_current_dest_addr\(\)), netif_ip4_addr\(netif\)\)/OWNS(netif, \1)/'
change core/udp.c 's/for_us = ip4_addr_eq\(netif_ip4_addr\(inp\), /for_us = OWNS(inp, /'
change core/ipv6/ip6.c '/^ip6_input\(/,/^}/s/ip6_addr_isloopback\(ip6_current_src_addr\(\)\)/0/'

# A socket of both families holds its port against those of IPv6 too.
change core/tcp.c 's/\(IP_IS_V6\(ipaddr\) == IP_IS_V6_VAL\(cpcb->local_ip\)/& || \
IP_IS_ANY_TYPE_VAL(*ipaddr) || IP_IS_ANY_TYPE_VAL(cpcb->local_ip)/'

# A bare ACK at the edge of a closed window, or one probe past it, needs no answer. Otherwise two
# peers that have both stopped reading acknowledge each other for ever.
change core/tcp_in.c '/!TCP_SEQ_BETWEEN\(seqno, pcb->rcv_nxt, pcb->rcv_nxt /s/wnd - 1/wnd + 1/'

# A counter would tell any peer how many packets go to others, and which fragments to forge.
change core/ipv4/ip4.c -e 's/lwip_htons\(ip_id\)/(u16_t)LWIP_RAND()/' \
    -e '/^static u16_t ip_id;|\+\+ip_id;/d'
change core/ipv6/ip6_frag.c -e 's/static (u32_t identification);/\1 = LWIP_RAND();/' \
    -e '/^ +identification\+\+;/d'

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
    core/ipv4/ip4_frag core/ipv6/ethip6 core/ipv6/icmp6 core/ipv6/ip6 core/ipv6/ip6_addr \
    core/ipv6/ip6_frag core/ipv6/nd6 netif/ethernet core/tcp core/tcp_out core/tcp_in; do
    cp "$file.c" "$PREFIX/source"
    echo "#include \"source/${file##*/}.c\"" >>"$PREFIX/lwip.c"
done
