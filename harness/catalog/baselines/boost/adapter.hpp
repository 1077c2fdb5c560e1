/* Boost.Bloom behind the vtable. Its layout and k are template arguments, so each pair is compiled
 * in, with its loops inlined, and one is picked when a filter is created. */
#pragma once

#include "harness/catalog/baselines/variants.h"

#include <boost/bloom.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <string_view>

namespace peer {

/* What filter<uint64_t> and filter<string_view> each do by default, in one type, since a filter is
 * created before its keys are known. */
struct default_hash {
    using is_transparent = void;
    using is_avalanching = std::true_type;
    static_assert(!boost::hash_is_avalanching<boost::hash<uint64_t>>::value);
    static_assert(boost::hash_is_avalanching<boost::hash<std::string_view>>::value);

    size_t operator()(uint64_t key) const {
        return boost::bloom::detail::mulx64_mix_policy::mix(boost::hash<uint64_t>{}, key);
    }
    size_t operator()(const bl_key &key) const {
        return boost::hash<std::string_view>{}({static_cast<const char *>(key.data), key.length});
    }
};

/* Boost gets the memory that bloomlab's tables get, huge pages included, so that a ratio compares
 * code and not page sizes. memory=std shows what Boost does as it comes. */
enum class memory : uint8_t { same = 1, std };

inline constexpr bl_choice MEMORIES[] = {{1, "same"}, {2, "std"}, {}};
inline constexpr bl_param MEMORY_PARAM = {.name = "memory",
                                          .summary = "bloomlab's allocator, or std::allocator",
                                          .choices = MEMORIES,
                                          .fallback = 1,
                                          .quiet = true};

template <typename Byte = unsigned char> struct table_allocator {
    using value_type = Byte;
    memory kind;

    [[nodiscard]] value_type *allocate(size_t bytes) const {
        void *table = kind == memory::same ? bl_allocate_table(bytes) : ::operator new(bytes);
        if (table == nullptr) {
            throw std::bad_alloc();
        }
        return static_cast<value_type *>(table);
    }
    void deallocate(value_type *table, size_t bytes) const {
        kind == memory::same ? bl_release_table(table, bytes) : ::operator delete(table);
    }
    bool operator==(const table_allocator &) const = default;
};

template <size_t K, typename Subfilter, size_t Stride = 0>
using filter =
    boost::bloom::filter<uint64_t, K, Subfilter, Stride, default_hash, table_allocator<>>;

/* How a batch is served: by Boost's bulk call, or by its single call inlined in a loop. */
enum class calls : uint8_t { bulk = 1, loop };

inline constexpr bl_choice CALLS[] = {{1, "bulk"}, {2, "loop"}, {}};
inline constexpr bl_param CALLS_PARAM = {.name = "calls",
                                         .summary =
                                             "Boost's bulk call, or its single call in a loop",
                                         .choices = CALLS,
                                         .fallback = 1,
                                         .quiet = true};

class any_filter {
  public:
    virtual ~any_filter() = default;
    [[nodiscard]] virtual size_t get_bytes() const = 0;
    virtual void clear() = 0;
    virtual void add(const uint64_t *keys, size_t count, calls how) = 0;
    virtual void add(const bl_key *keys, size_t count, calls how) = 0;
    virtual void contains(const uint64_t *keys, size_t count, uint8_t *found, calls how) const = 0;
    virtual void contains(const bl_key *keys, size_t count, uint8_t *found, calls how) const = 0;

    calls batches = calls::bulk;
};

/* `restrict` and `flatten` are worth up to 25% to Boost: without them, each store of an answer or a
 * bit makes it load the filter's fields again. */
template <typename Filter, typename Key>
[[gnu::flatten, gnu::noinline]] void add_keys(Filter &__restrict to, const Key *__restrict keys,
                                              size_t count, calls how) {
    if (how == calls::bulk) {
        to.insert(keys, keys + count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        to.insert(keys[i]);
    }
}

template <typename Filter, typename Key>
[[gnu::flatten, gnu::noinline]] void find_keys(const Filter &__restrict in,
                                               const Key *__restrict keys, size_t count,
                                               uint8_t *__restrict found, calls how) {
    if (how == calls::bulk) {
        in.may_contain(keys, keys + count, [&](const Key &, bool answer) { *found++ = answer; });
        return;
    }
    for (size_t i = 0; i < count; i++) {
        found[i] = in.may_contain(keys[i]);
    }
}

/* Without `HasStringLoops`, which halves the time to compile, batches of strings go key by key. */
template <typename Filter, bool HasStringLoops> class typed_filter final : public any_filter {
  public:
    typed_filter(size_t bits, memory kind) : table(bits, table_allocator<>{kind}) {}
    [[nodiscard]] size_t get_bytes() const override {
        return table.capacity() / 8;
    }
    void clear() override {
        table.clear();
    }
    void add(const uint64_t *keys, size_t count, calls how) override {
        add_keys(table, keys, count, how);
    }
    void add(const bl_key *keys, size_t count, calls how) override {
        if constexpr (HasStringLoops) {
            add_keys(table, keys, count, how);
        } else {
            std::for_each(keys, keys + count, [&](const bl_key &key) { table.insert(key); });
        }
    }
    void contains(const uint64_t *keys, size_t count, uint8_t *found, calls how) const override {
        find_keys(table, keys, count, found, how);
    }
    void contains(const bl_key *keys, size_t count, uint8_t *found, calls how) const override {
        if constexpr (HasStringLoops) {
            find_keys(table, keys, count, found, how);
        } else {
            std::transform(keys, keys + count, found,
                           [&](const bl_key &key) { return table.may_contain(key); });
        }
    }

  private:
    Filter table;
};

/* One compiled filter type, under the values of the leading parameters that select it. */
struct layout {
    std::array<double, 3> params;
    uint64_t grain_bits;
    double (*model)(size_t keys, size_t bits);
    any_filter *(*create)(size_t bits, memory kind);
};

template <typename Filter, bool HasStringLoops = true>
constexpr layout make_layout(std::array<double, 3> params) {
    return {params, Filter::stride * 8, Filter::fpr_for,
            [](size_t bits, memory kind) -> any_filter * {
                return new typed_filter<Filter, HasStringLoops>(bits, kind);
            }};
}

/* For the parameters k and a width. */
template <typename Filter> constexpr layout make_layout(size_t width) {
    return make_layout<Filter>(
        {static_cast<double>(Filter::k * Filter::subfilter::k), static_cast<double>(width)});
}

inline bl_status add_many(void *self, const void *keys, size_t count, size_t *done,
                          bl_key_type type) {
    auto *to = static_cast<any_filter *>(self);
    if (type == BL_KEY_BYTES) {
        to->add(static_cast<const bl_key *>(keys), count, to->batches);
    } else {
        to->add(static_cast<const uint64_t *>(keys), count, to->batches);
    }
    if (done != nullptr) {
        *done = count;
    }
    return BL_OK;
}

inline void contains_many(const void *self, const void *keys, size_t count, uint8_t *found,
                          bl_key_type type) {
    const auto *in = static_cast<const any_filter *>(self);
    if (type == BL_KEY_BYTES) {
        in->contains(static_cast<const bl_key *>(keys), count, found, in->batches);
    } else {
        in->contains(static_cast<const uint64_t *>(keys), count, found, in->batches);
    }
}

/* The single methods only complete the vtable. Boost's single call is timed with calls=loop, where
 * it is inlined as it is for its users. */
template <typename Key> bl_status add_one(void *self, Key key) {
    static_cast<any_filter *>(self)->add(&key, 1, calls::loop);
    return BL_OK;
}

template <typename Key> bool contains_one(const void *self, Key key) {
    uint8_t found = 0;
    static_cast<const any_filter *>(self)->contains(&key, 1, &found, calls::loop);
    return found != 0;
}

inline constexpr bl_ops OPS = {
    .add = [](void *self, const void *key,
              size_t length) { return add_one(self, bl_key{key, length}); },
    .contains = [](const void *self, const void *key,
                   size_t length) { return contains_one(self, bl_key{key, length}); },
    .add_u64 = add_one<uint64_t>,
    .contains_u64 = contains_one<uint64_t>,
    .add_many = add_many,
    .contains_many = contains_many,
};

/* The methods of a variant whose first `KeyCount` parameters select a layout. CALLS_PARAM follows
 * them, and then MEMORY_PARAM if there is room. */
template <const auto &Layouts, size_t KeyCount = 2> struct family {
    static const layout *find_layout(const bl_shape *shape) {
        for (const layout &each : Layouts) {
            if (std::equal(shape->params, shape->params + KeyCount, each.params.begin())) {
                return &each;
            }
        }
        return nullptr;
    }
    static uint64_t get_grain_bits(const bl_shape *shape) {
        return find_layout(shape) != nullptr ? find_layout(shape)->grain_bits : 0;
    }
    static double get_fpr(const bl_shape *shape, uint64_t keys) {
        return find_layout(shape) != nullptr ? find_layout(shape)->model(keys, shape->bits) : NAN;
    }
    static bl_status create_filter(const bl_shape *shape, bl_isa /*native*/, void **self) try {
        const auto kind = KeyCount == 2 ? static_cast<memory>(shape->params[3]) : memory::same;
        any_filter *created = find_layout(shape)->create(shape->bits, kind);
        created->batches = static_cast<calls>(shape->params[KeyCount]);
        *self = created;
        return BL_OK;
    } catch (const std::bad_alloc &) {
        return BL_NO_MEMORY;
    }
    static constexpr bl_variant make_variant(const char *name, const char *summary,
                                             std::array<bl_param, BL_MAX_PARAMS> params) {
        return {
            .abi_version = BL_ABI_VERSION,
            .name = name,
            .summary = summary,
            .params = {params[0], params[1], params[2], params[3]},
            .model = get_fpr,
            .grain_bits = get_grain_bits,
            .create = create_filter,
            .free = [](void *self) { delete static_cast<any_filter *>(self); },
            .bytes =
                [](const void *self) { return static_cast<const any_filter *>(self)->get_bytes(); },
            .clear = [](void *self) { static_cast<any_filter *>(self)->clear(); },
            .ops = OPS,
        };
    }
};

} // namespace peer
