// Preloaded in place of the C library's resolver. The name says how the lookup fails.
#include <errno.h>
#include <netdb.h>
#include <string.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    if (strcmp(name, "full.invalid") == 0) {
        errno = EMFILE;
        return EAI_SYSTEM;
    }
    return strcmp(name, "busy.invalid") == 0 ? EAI_AGAIN : EAI_NONAME;
}
