/* Boost's layouts beyond those that bloomlab shares: the candidates for its own memory/speed front
 * at FPRs from 3% to 0.01%. Of about 120 combinations of subfilter, k, stride and subfilter count,
 * these were on that front or next to it. Plain multiblock and single words were always behind
 * them. */
#include "harness/catalog/baselines/boost/adapter.hpp"

namespace {

using boost::bloom::fast_multiblock32;
using boost::bloom::fast_multiblock64;
template <size_t K> using line_block = boost::bloom::block<uint64_t[8], K>;

/* The values of `layout`. Each is followed by the same subfilter with a stride of one byte. */
enum : uint8_t { MULTIBLOCK32 = 1, MULTIBLOCK64 = 3, BLOCK512 = 5 };
constexpr bl_choice LAYOUT_NAMES[] = {{1, "multiblock32"},     {2, "multiblock32-stride1"},
                                      {3, "multiblock64"},     {4, "multiblock64-stride1"},
                                      {6, "block512-stride1"}, {}};

template <template <size_t> typename Subfilter, size_t Kind, size_t Stride, size_t Blocks,
          size_t... K>
constexpr std::array LAYOUTS_OF = {
    peer::make_layout<peer::filter<Blocks, Subfilter<K>, Stride>, false>(
        {Kind + Stride, K, Blocks})...};

template <typename... Arrays> constexpr auto join_arrays(const Arrays &...arrays) {
    std::array<peer::layout, (std::tuple_size_v<Arrays> + ...)> joined{};
    auto next = joined.begin();
    ((next = std::copy(arrays.begin(), arrays.end(), next)), ...);
    return joined;
}

constexpr auto LAYOUTS =
    join_arrays(LAYOUTS_OF<fast_multiblock32, MULTIBLOCK32, 0, 1, 4, 5, 6, 8, 16>,
                LAYOUTS_OF<fast_multiblock32, MULTIBLOCK32, 1, 1, 4, 5, 6, 7, 8, 13, 15>,
                LAYOUTS_OF<fast_multiblock32, MULTIBLOCK32, 0, 2, 4, 8>,
                LAYOUTS_OF<fast_multiblock32, MULTIBLOCK32, 1, 2, 3, 5, 6, 8>,
                LAYOUTS_OF<fast_multiblock64, MULTIBLOCK64, 0, 1, 4, 8, 12>,
                LAYOUTS_OF<fast_multiblock64, MULTIBLOCK64, 1, 1, 4, 5, 6, 7, 8, 12>,
                LAYOUTS_OF<fast_multiblock64, MULTIBLOCK64, 0, 2, 4>,
                LAYOUTS_OF<fast_multiblock64, MULTIBLOCK64, 0, 3, 4>,
                LAYOUTS_OF<line_block, BLOCK512, 1, 1, 5, 6, 7>);

constexpr bl_choice PROBE_COUNTS[] = {{3}, {4}, {5}, {6}, {7}, {8}, {12}, {13}, {15}, {16}, {}};
constexpr bl_choice BLOCK_COUNTS[] = {{1}, {2}, {3}, {}};

} // namespace

constexpr bl_variant boost_any_variant = peer::family<LAYOUTS, 3>::make_variant(
    "boost-any", "Boost.Bloom's other layouts, with a stride or several blocks for a key",
    {{{.name = "layout",
       .summary = "the subfilter and its stride",
       .choices = LAYOUT_NAMES,
       .fallback = MULTIBLOCK32},
      {.name = "k", .summary = "bits set in each block", .choices = PROBE_COUNTS, .fallback = 8},
      {.name = "blocks", .summary = "blocks for each key", .choices = BLOCK_COUNTS, .fallback = 1},
      peer::CALLS_PARAM}});
