/* In an abridged call, each kernel takes all that it is given as secret, and runs only on its first calls. */
#define ISOGC_SECRET(x) isogc_hide(&(x), sizeof(x))
#define ISOGC_FIRST(first, ...) first
#define ISOGC_KERNEL(...)                                                                 \
  do {                                                                                    \
    static uint64_t isogc_calls;                                                          \
    const void *const isogc_rows[] = {__VA_ARGS__};                                       \
    for (size_t isogc_i = 0; isogc_i < sizeof isogc_rows / sizeof *isogc_rows; isogc_i++) \
      isogc_hide(isogc_rows[isogc_i], sizeof *ISOGC_FIRST(__VA_ARGS__, 0));               \
    if (isogc_skips(&isogc_calls)) return;                                                \
  } while (0)
