/* The arithmetic behind each plan. */
#include "harness/catalog/catalog.h"
#include "harness/plan/plan.h"
#include "harness/util/format.h"

#include <bloomlab/variant.h>
#include <math.h>

static void explain_textbook(bl_config size) {
    const double ln2 = log(2);
    double keys = (double)size.capacity;
    double bits = size.bits > 0 ? (double)size.bits : size.bits_per_key * keys;
    puts("\nThe textbook's Bloom filter, with n keys, m bits, k probes and a rate p");
    if (keys == 0) {
        keys = floor(bits * ln2 * ln2 / -log(size.fpr));
        printf("  n = m (ln 2)^2 / -ln p = %s x %.4f / %.4f = %s keys\n",
               format_integer(size.bits).text, ln2 * ln2, -log(size.fpr), format_number(keys).text);
    } else if (bits == 0) {
        bits = ceil(keys * -log(size.fpr) / (ln2 * ln2));
        printf("  m = n (-ln p) / (ln 2)^2 = %s x %.4f / %.4f = %s bits\n",
               format_integer(size.capacity).text, -log(size.fpr), ln2 * ln2,
               format_number(bits).text);
    }
    double per_key = bits / fmax(keys, 1);
    double k = fmax(round(per_key * ln2), 1);
    printf("  k = (m/n) ln 2 = %.4g x %.4f = %.4g, or %.0f as a whole number\n", per_key, ln2,
           per_key * ln2, k);
    printf("  p = (1 - e^(-kn/m))^k = (1 - e^-%.4g)^%.0f = %.5g%%\n", k / per_key, k,
           100 * pow(-expm1(-k / per_key), k));
    puts("Each variant is sized by a search over its own model instead.");
}

/* Shows that the search went as far as it could: one step more breaks the target. */
static void explain_limit(const bl_info *info, bl_config size, uint64_t grain) {
    bl_shape beyond = info->shape;
    bool finds_keys = size.capacity == 0;
    if (size.fpr == 0 || info->can_grow || info->forgets || info->variant->size ||
        beyond.bits < info->variant->extra_bits + 2 * grain) {
        return;
    }
    beyond.capacity += finds_keys;
    beyond.bits -= finds_keys ? 0 : grain;
    const char *step = finds_keys ? "one more key" : "one unit less";
    double fpr = info->variant->model(&beyond, beyond.capacity);
    if (isnan(fpr) || (info->variant->holds && !info->variant->holds(&beyond))) {
        printf("  limit     with %s, the keys might not fit\n", step);
    } else if (fpr > size.fpr) {
        printf("  limit     with %s, p = %.10g%%, which misses the target\n", step, 100 * fpr);
    }
}

static void explain_plan(const bl_info *info, bl_config size) {
    const bl_variant *variant = info->variant;
    uint64_t grain = variant->grain_bits ? variant->grain_bits(&info->shape) : 1;
    uint64_t grains = (info->shape.bits - variant->extra_bits) / grain;
    printf("\n%s\n", info->spec);
    if (variant->formula) {
        printf("  model     %s\n", variant->formula);
    }
    printf("  table     m = %s units of %s bit%s", format_integer(grains).text,
           format_integer(grain).text, grain == 1 ? "" : "s");
    if (variant->extra_bits > 0) {
        printf(" + %s", format_integer(variant->extra_bits).text);
    }
    printf(" = %s bytes\n", format_integer(info->bytes).text);
    printf("  rate      with n = %s, p = %.10g%%\n", format_integer(info->shape.capacity).text,
           100 * get_planned_fpr(info));
    explain_limit(info, size, grain);
    double overhead = compute_overhead(info, info->shape.capacity);
    if (!isnan(overhead)) {
        printf("  overhead  (m/n) / log2(1/p) - 1 = %.4g / %.4g - 1 = %.1f%%\n",
               8 * (double)info->bytes / (double)info->shape.capacity, -log2(get_planned_fpr(info)),
               100 * overhead);
    }
}

void explain_plans(const GArray *plans, bl_config size) {
    explain_textbook(size);
    FOR_EACH(const plan, row, plans) {
        if (!row->rejection && !isnan(row->info.model_fpr)) {
            explain_plan(&row->info, size);
        }
        if (row->smallest.variant) {
            explain_plan(&row->smallest, size);
        }
    }
}
