/* Prints the address and the port that each argument names, as a host and as a service. */
#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    for (int index = 1; index < count; index++) {
        const struct hostent *host = gethostbyname(arguments[index]);
        const struct servent *service = getservbyname(arguments[index], NULL);
        printf("%s %d\n", host ? inet_ntoa(*(const struct in_addr *)host->h_addr) : "none",
               service ? ntohs(service->s_port) : 0);
    }
    return 0;
}
