#include "harness/catalog/baselines/boost/adapter.hpp"

namespace {

/* A cache line is fastest as 64-bit words; 32-bit words and bytes lose on lookups. */
template <size_t K>
constexpr peer::layout LINE =
    peer::make_layout<peer::filter<1, boost::bloom::block<uint64_t[8], K>>>(512);
template <size_t K>
constexpr peer::layout WORD =
    peer::make_layout<peer::filter<1, boost::bloom::block<uint64_t, K>>>(64);

constexpr peer::layout LAYOUTS[] = {LINE<3>, LINE<4>,  LINE<5>,  LINE<6>,  LINE<7>, LINE<8>,
                                    LINE<9>, LINE<10>, LINE<11>, LINE<12>, WORD<3>, WORD<4>,
                                    WORD<5>, WORD<6>,  WORD<7>,  WORD<8>,  WORD<9>};
constexpr bl_choice BLOCK_BITS[] = {{512}, {64}, {}};

} // namespace

constexpr bl_variant boost_blocked_variant = peer::family<LAYOUTS>::make_variant(
    "boost-blocked", "Boost.Bloom's block filter",
    {{{.name = "k", .summary = "bits set for each key; to 9 in 64 bits", .min = 3, .max = 12},
      {.name = "block_bits", .summary = "a block's size", .choices = BLOCK_BITS, .fallback = 512},
      peer::CALLS_PARAM,
      peer::MEMORY_PARAM}});
