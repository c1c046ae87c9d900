// Gives stb_vorbis the little of a C library that it needs. Only its set-up uses the sort and the mathematics.

#include <stddef.h>

#define STB_VORBIS_NO_STDIO
#define STB_VORBIS_NO_PUSHDATA_API

#define assert(condition) ((void)0)

// Its memory comes from an arena, so it never calls these.
#define alloca(size) NULL
#define malloc(size) NULL
#define realloc(block, size) NULL
#define free(block) ((void)0)

#define abs __builtin_abs
#define memcmp __builtin_memcmp
#define memcpy __builtin_memcpy
#define memset __builtin_memset

// These are in stb.rs.
#define cos peer_cos
#define exp peer_exp
#define floor peer_floor
#define ldexp peer_ldexp
#define log peer_log
#define pow peer_pow
#define sin peer_sin
double cos(double), exp(double), floor(double), ldexp(double, int), log(double), pow(double, double), sin(double);

#define qsort insertion_sort
static void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    char *first = items;
    for (size_t sorted = 1; sorted < count; sorted++) {
        for (char *item = first + sorted * size; item > first && compare(item - size, item) > 0; item -= size) {
            for (char *byte = item; byte < item + size; byte++) {
                char swapped = *byte;
                *byte = *(byte - size);
                *(byte - size) = swapped;
            }
        }
    }
}

#include <stb_vorbis.h>
