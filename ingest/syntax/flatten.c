#include "flatten.h"
#include "arena.h"
#include <stdlib.h>

// The part of tree-sitter's API that is used here. It resolves from the binding's objects.
typedef struct { uint32_t row, column; } TSPoint;
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void ts_parser_set_timeout_micros(void *, uint64_t);
void *ts_parser_parse_string(void *, const void *, const char *, uint32_t);
void ts_tree_delete(void *);
TSNode ts_tree_root_node(const void *);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode), ts_node_end_byte(TSNode), ts_node_descendant_count(TSNode);
TSPoint ts_node_start_point(TSNode);
bool ts_node_is_named(TSNode), ts_node_is_missing(TSNode), ts_node_has_error(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *), ts_tree_cursor_goto_next_sibling(TSTreeCursor *),
    ts_tree_cursor_goto_parent(TSTreeCursor *);

static void visit(TSTreeCursor *cursor, FlatTree *flat, const bool *dropped, uint32_t depth_left) {
  TSNode node = ts_tree_cursor_current_node(cursor);
  uint16_t symbol = ts_node_symbol(node);
  bool missing = flat->broken && ts_node_is_missing(node);
  if (dropped[symbol] && !missing) return;
  if (depth_left == 0) {
    flat->too_deep = true;
    return;
  }
  FlatNode *out = &flat->nodes[flat->count++];
  *out = (FlatNode){
      .start = ts_node_start_byte(node), .end = ts_node_end_byte(node), .line = ts_node_start_point(node).row + 1,
      .symbol = symbol, .field = ts_tree_cursor_current_field_id(cursor),
      .named = ts_node_is_named(node), .missing = missing};
  if (ts_tree_cursor_goto_first_child(cursor)) {
    do visit(cursor, flat, dropped, depth_left - 1);
    while (ts_tree_cursor_goto_next_sibling(cursor));
    ts_tree_cursor_goto_parent(cursor);
  }
  out->after = flat->count;
}

FlatTree flatten_source(const void *language, const char *text, uint32_t length, const bool *dropped,
                        uint32_t max_depth, uint64_t timeout_micros, void *arena, size_t arena_size) {
  FlatTree flat = {0};
  arena_open(arena, arena_size);
  void *parser = ts_parser_new();
  ts_parser_set_language(parser, language);
  ts_parser_set_timeout_micros(parser, timeout_micros);
  void *tree = ts_parser_parse_string(parser, NULL, text, length);
  if (tree) {
    TSNode root = ts_tree_root_node(tree);
    flat.broken = ts_node_has_error(root);
    flat.nodes = malloc(sizeof(FlatNode) * ts_node_descendant_count(root));
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    visit(&cursor, &flat, dropped, max_depth);
    ts_tree_cursor_delete(&cursor);
    if (arena_spilled()) ts_tree_delete(tree);
  } else {
    flat.too_slow = true;
  }
  ts_parser_delete(parser);
  arena_close();
  return flat;
}
