/* highctidh's other header, whose names have no prefix. */
#define BITS 512
#define NAMESPACEBITS(x) highctidh_512_##x
#define NAMESPACEGENERIC(x) highctidh_##x
#include <libhighctidh/csidh.h>

int exchange_by_short_names(void) {
    private_key alice, bob;
    public_key one, other;
    csidh_private(&alice);
    csidh_private(&bob);
    action(&one, &base, &alice);
    action(&other, &base, &bob);
    return validate(&one) && csidh(&one, &one, &bob) && csidh(&other, &other, &alice) && !memcmp(&one, &other, sizeof one);
}
