/* bounce_datagram HOST PORT: sends standard input as one datagram, and prints the answer. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    static char bytes[1 << 16];
    struct sockaddr_in peer = {.sin_family = AF_INET};
    if (count != 3 || !inet_aton(arguments[1], &peer.sin_addr)) {
        return 2;
    }
    peer.sin_port = htons((uint16_t)strtoul(arguments[2], NULL, 10));
    size_t size = fread(bytes, 1, sizeof bytes, stdin);
    int own = socket(AF_INET, SOCK_DGRAM, 0);
    ssize_t answer = -1;
    if (connect(own, (struct sockaddr *)&peer, sizeof peer) != 0 || send(own, bytes, size, 0) < 0 ||
        (answer = recv(own, bytes, sizeof bytes, 0)) < 0) {
        perror("bounce_datagram");
        return 1;
    }
    return fwrite(bytes, 1, (size_t)answer, stdout) == (size_t)answer ? 0 : 1;
}
