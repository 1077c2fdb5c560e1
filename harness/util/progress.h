/* One line of progress on standard error. */
#pragma once

/* A terminal's line is rewritten in place. A pipe or a log gets a new line every ten seconds. */
[[gnu::format(printf, 1, 2)]] void progress_show(const char *format, ...);

/* Erases the line. Call it before printing results. */
void progress_clear(void);
