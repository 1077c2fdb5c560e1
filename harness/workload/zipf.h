/* The Zipf distribution: rank r, from 1, has a probability in proportion to r^-exponent. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct zipf_sampler zipf_sampler;

zipf_sampler *zipf_sampler_new(double exponent, uint64_t rank_count, uint64_t seed);
void zipf_sampler_free(zipf_sampler *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zipf_sampler, zipf_sampler_free)

/* A rank less 1. */
uint64_t draw_zipf_offset(zipf_sampler *self);
