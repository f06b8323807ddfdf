#include <stdbool.h>
#include <stddef.h>

// arena_install makes tree-sitter allocate from the calling thread's arena while one is open.
void arena_install(void);
void arena_open(void *memory, size_t size);
// arena_spilled says that something did not fit, and so has to be freed.
bool arena_spilled(void);
void arena_close(void);
