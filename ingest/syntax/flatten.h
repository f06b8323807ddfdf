#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// One node of a tree laid out parents first. Its descendants run up to index `after`.
typedef struct {
  uint32_t start, end, line, after;
  uint16_t symbol, field;
  bool named, missing;
} FlatNode;

typedef struct {
  FlatNode *nodes;
  uint32_t count;
  bool broken, too_deep, too_slow;
} FlatTree;

FlatTree flatten_source(const void *language, const char *text, uint32_t length, const bool *dropped,
                        uint32_t max_depth, uint64_t timeout_micros, void *arena, size_t arena_size);
uint32_t ts_language_field_count(const void *language);
const char *ts_language_field_name_for_id(const void *language, uint16_t id);
