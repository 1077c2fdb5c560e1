#include "harness/catalog/baselines/boost/adapter.hpp"

namespace {

using boost::bloom::fast_multiblock32;
using boost::bloom::fast_multiblock64;

/* At the same bits, plain multiblock and other values of k were no faster, and some far slower. */
constexpr peer::layout LAYOUTS[] = {peer::make_layout<peer::filter<1, fast_multiblock32<8>>>(32),
                                    peer::make_layout<peer::filter<1, fast_multiblock64<8>>>(64),
                                    peer::make_layout<peer::filter<1, fast_multiblock32<16>>>(32)};
constexpr bl_choice WORDS[] = {{8}, {16}, {}};
constexpr bl_choice WORD_BITS[] = {{32}, {64}, {}};

} // namespace

constexpr bl_variant boost_simd_variant = peer::family<LAYOUTS>::make_variant(
    "boost-simd", "Boost.Bloom's fast multiblock filter: 8x32, 8x64 or 16x32",
    {{{.name = "k", .summary = "words in a block", .choices = WORDS, .fallback = 8},
      {.name = "word_bits", .summary = "a word's size", .choices = WORD_BITS, .fallback = 32},
      peer::CALLS_PARAM,
      peer::MEMORY_PARAM}});
