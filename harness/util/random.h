/* Seeded random numbers that can be read in any order. Needs only libc. */
#pragma once

#include <stdint.h>

/* The i-th of a seed's random words (SplitMix64). No word comes twice under one seed. */
static inline uint64_t get_random_word(uint64_t seed, uint64_t i) {
    uint64_t word = seed + ((i + 1) * 0x9e3779b97f4a7c15);
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    return word ^ (word >> 31);
}

/* Maps a random word to [0, limit). */
static inline uint64_t scale_random_word(uint64_t word, uint64_t limit) {
    return (uint64_t)(((__uint128_t)word * limit) >> 64);
}

/* The same word as a number in [0, 1). */
static inline double get_random_fraction(uint64_t seed, uint64_t i) {
    return (double)(get_random_word(seed, i) >> 11) * 0x1p-53;
}
