#include "base/random.h"

struct dc_random dc_random_seed(uint64_t seed, uint64_t stream)
{
    struct dc_random random = {seed};
    random.state = dc_random_next(&random) ^ stream;
    random.state = dc_random_next(&random);
    return random;
}

uint64_t dc_random_next(struct dc_random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

size_t dc_random_below(struct dc_random *random, size_t limit)
{
    return (size_t)(((unsigned __int128)dc_random_next(random) * limit) >> 64);
}

void dc_shuffle(struct dc_random *random, size_t *items, size_t count)
{
    for (; count > 1; count--) {
        size_t pick = dc_random_below(random, count), kept = items[pick];
        items[pick] = items[count - 1];
        items[count - 1] = kept;
    }
}
