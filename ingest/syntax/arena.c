// A parse makes and frees thousands of small blocks. Here they are cut from one, and dropped together.
#include "arena.h"
#include <stdlib.h>
#include <string.h>

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));

static _Thread_local struct {
  char *start, *next, *end;
  bool spilled;
} arena;

static bool holds(void *block) { return (char *)block >= arena.start && (char *)block < arena.end; }

// tree-sitter does not test for failure.
static void *spilled(void *block, size_t size) {
  if (!block && size > 0) abort();
  arena.spilled = true;
  return block;
}

// Each block follows its size.
static void *allocate(size_t size) {
  size_t taken = (size + 2 * sizeof(size_t) - 1) & -sizeof(size_t);
  if (taken >= (size_t)(arena.end - arena.next)) return spilled(malloc(size), size);
  size_t *block = (size_t *)arena.next;
  arena.next += taken;
  *block = size;
  return block + 1;
}

static void *allocate_zeroed(size_t count, size_t size) { return memset(allocate(count * size), 0, count * size); }

static void *resize(void *block, size_t size) {
  if (!block) return allocate(size);
  if (!holds(block)) return spilled(realloc(block, size), size);
  size_t old = ((size_t *)block)[-1];
  return size <= old ? block : memcpy(allocate(size), block, old);
}

static void release(void *block) {
  if (!holds(block)) free(block);
}

void arena_install(void) { ts_set_allocator(allocate, allocate_zeroed, resize, release); }

void arena_open(void *memory, size_t size) {
  arena.start = arena.next = memory;
  arena.end = arena.start + size;
  arena.spilled = false;
}

bool arena_spilled(void) { return arena.spilled; }

void arena_close(void) { arena.start = arena.next = arena.end = NULL; }
