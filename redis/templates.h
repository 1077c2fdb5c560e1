/* Empty filters for the latest configs. Planning a small filter takes a hundred times as long as
 * cloning one, and an application may create a filter for each user. */
#pragma once

#include <bloomlab.h>

/* Compares the variant, the capacity and the FPR. NULL if there is none. */
const bl_filter *find_template(const bl_config *config);
/* Keeps a copy of `empty_filter`, if it is small. */
void remember_template(const bl_config *config, const bl_filter *empty_filter);
