#include "harness/catalog/baselines/boost/adapter.hpp"

namespace {

/* One bit in each of k 32-bit words is the same filter as Boost's default, one bit in each of k
 * bytes, and adds about 15% faster. 64-bit words gain nothing. */
template <size_t K>
constexpr peer::layout LAYOUT =
    peer::make_layout<peer::filter<K, boost::bloom::block<uint32_t, 1>>>(32);

constexpr peer::layout LAYOUTS[] = {LAYOUT<3>,  LAYOUT<4>,  LAYOUT<5>,  LAYOUT<6>,
                                    LAYOUT<7>,  LAYOUT<8>,  LAYOUT<9>,  LAYOUT<10>,
                                    LAYOUT<11>, LAYOUT<12>, LAYOUT<13>, LAYOUT<14>};
constexpr bl_choice WORD_BITS[] = {{32}, {}};

} // namespace

constexpr bl_variant boost_classic_variant = peer::family<LAYOUTS>::make_variant(
    "boost-classic", "Boost.Bloom's classic filter",
    {{{.name = "k", .summary = "bits set for each key", .min = 3, .max = 14},
      {.name = "word_bits",
       .summary = "the unit of access",
       .choices = WORD_BITS,
       .fallback = 32,
       .quiet = true},
      peer::CALLS_PARAM,
      peer::MEMORY_PARAM}});
