static void heddle_unexpected(const char *what)
{
    fprintf(stderr, "derivative made by Heddle: %s\n", what);
    abort();
}

static void *heddle_resize(void *block, size_t bytes)
{
    block = realloc(block, bytes ? bytes : 1);
    if (!block)
        heddle_unexpected("out of memory");
    return block;
}

/* A stack is a list of chunks, so that what is on it never moves. */
struct heddle_chunk {
    struct heddle_chunk *below, *above;
    size_t size, used_below;
};

struct heddle_stack {
    struct heddle_chunk *chunk;
    char *top, *end;
};

static size_t heddle_stack_used(const struct heddle_stack *stack)
{
    return stack->chunk ? stack->chunk->used_below + (size_t)(stack->top - (char *)(stack->chunk + 1)) : 0;
}

static void heddle_stack_enter(struct heddle_stack *stack, struct heddle_chunk *chunk)
{
    stack->chunk = chunk;
    stack->top = (char *)(chunk + 1);
    stack->end = stack->top + chunk->size;
}

static void heddle_chunks_free(struct heddle_chunk *chunk)
{
    while (chunk) {
        struct heddle_chunk *above = chunk->above;
        free(chunk);
        chunk = above;
    }
}

static void heddle_stack_grow(struct heddle_stack *stack, size_t bytes)
{
    struct heddle_chunk *below = stack->chunk, *next = below ? below->above : NULL;
    size_t used = heddle_stack_used(stack), usual = 16384 + (used < 1 << 22 ? 2 * used : 1 << 23);
    if (!next || next->size < bytes) {
        heddle_chunks_free(next);
        bytes = bytes > usual ? bytes : usual;
        next = heddle_resize(NULL, sizeof *next + bytes);
        *next = (struct heddle_chunk){below, NULL, bytes, 0};
        if (below)
            below->above = next;
    }
    next->used_below = used;
    heddle_stack_enter(stack, next);
}

static inline void *heddle_stack_push(struct heddle_stack *stack, long bytes)
{
    size_t size = bytes > 0 ? (size_t)bytes : 0, slack = size < 256 ? 15 : 63;
    if ((uintptr_t)stack->end - (uintptr_t)stack->top <= size + slack)
        heddle_stack_grow(stack, size + slack + 1);
    char *block = stack->top + (-(uintptr_t)stack->top & slack);
    stack->top = block + size;
    return block;
}

/* Takes off a block and all that is above it, or with no block, everything. */
static void heddle_stack_pop(struct heddle_stack *stack, void *block)
{
    while (stack->chunk && (uintptr_t)block - (uintptr_t)(stack->chunk + 1) >= stack->chunk->size) {
        heddle_stack_enter(stack, stack->chunk->below ? stack->chunk->below : stack->chunk);
        if (!block && !stack->chunk->below)
            return;
    }
    stack->top = block;
}

static void heddle_stack_free(struct heddle_stack *stack)
{
    heddle_stack_pop(stack, NULL);
    heddle_chunks_free(stack->chunk);
}

/* A log is a set of bytes, as pieces in the order in which they joined it. */
struct heddle_piece {
    char *start, *first_value;
    size_t size;
};

struct heddle_page {
    uintptr_t number;
    size_t count;
    uint64_t bits[64];
};

struct heddle_log {
    struct heddle_stack memory;
    struct heddle_page **pages;
    struct heddle_piece *pieces;
    size_t page_count, page_room, piece_count, piece_room, bytes;
};

static struct heddle_page **heddle_page_slot(struct heddle_page **pages, size_t room, uintptr_t number)
{
    size_t at = (size_t)(number * 0x9e3779b97f4a7c15u >> 32) & (room - 1);
    while (pages[at] && pages[at]->number != number)
        at = (at + 1) & (room - 1);
    return &pages[at];
}

static struct heddle_page *heddle_log_page(struct heddle_log *log, uintptr_t number)
{
    if (2 * log->page_count >= log->page_room) {
        size_t room = log->page_room ? 2 * log->page_room : 16;
        struct heddle_page **pages = memset(heddle_resize(NULL, room * sizeof *pages), 0, room * sizeof *pages);
        for (size_t i = 0; i < log->page_room; i++)
            if (log->pages[i])
                *heddle_page_slot(pages, room, log->pages[i]->number) = log->pages[i];
        free(log->pages);
        log->pages = pages;
        log->page_room = room;
    }
    struct heddle_page **slot = heddle_page_slot(log->pages, log->page_room, number);
    if (!*slot) {
        *slot = memset(heddle_stack_push(&log->memory, sizeof **slot), 0, sizeof **slot);
        (*slot)->number = number;
        log->page_count++;
    }
    return *slot;
}

static void heddle_log_extend(struct heddle_log *log, size_t first_new, char *start, size_t size)
{
    struct heddle_piece *last = log->piece_count > first_new ? &log->pieces[log->piece_count - 1] : NULL;
    log->bytes += size;
    if (last && last->start + last->size == start) {
        last->size += size;
        return;
    }
    if (log->piece_count == log->piece_room) {
        log->piece_room = 2 * log->piece_room + 8;
        log->pieces = heddle_resize(log->pieces, log->piece_room * sizeof *log->pieces);
    }
    log->pieces[log->piece_count++] = (struct heddle_piece){start, NULL, size};
}

/* Adds a range to the log, and returns the number of the first piece that this made. */
static size_t heddle_log_add(struct heddle_log *log, const void *from, const void *to)
{
    size_t first_new = log->piece_count;
    for (char *at = (char *)from, *end = (char *)to; at < end;) {
        struct heddle_page *page = heddle_log_page(log, (uintptr_t)at / 4096);
        size_t bit = (uintptr_t)at % 4096, last = (size_t)(end - at) < 4096 - bit ? bit + (size_t)(end - at) : 4096;
        while (bit < last && page->count < 4096) {
            size_t size = last - bit < 64 - bit % 64 ? last - bit : 64 - bit % 64;
            uint64_t *word = &page->bits[bit / 64], mask = UINT64_MAX >> (64 - size) << bit % 64;
            if ((*word & mask) && (*word & mask) != mask) {
                size = 1;
                mask = (uint64_t)1 << bit % 64;
            }
            if (!(*word & mask)) {
                heddle_log_extend(log, first_new, at, size);
                page->count += size;
                *word |= mask;
            }
            bit += size;
            at += size;
        }
        at += last - bit;
    }
    return first_new;
}

/* Adds a range, and keeps what its new bytes hold now. */
static void heddle_log_save(struct heddle_log *log, const void *from, const void *to)
{
    for (size_t i = heddle_log_add(log, from, to); i < log->piece_count; i++) {
        struct heddle_piece *piece = &log->pieces[i];
        piece->first_value = memcpy(heddle_stack_push(&log->memory, (long)piece->size), piece->start, piece->size);
    }
}

static void heddle_log_empty(struct heddle_log *log)
{
    if (log->page_count)
        memset(log->pages, 0, log->page_room * sizeof *log->pages);
    heddle_stack_pop(&log->memory, NULL);
    log->page_count = log->piece_count = log->bytes = 0;
}

static void heddle_log_free(struct heddle_log *log)
{
    heddle_stack_free(&log->memory);
    free(log->pages);
    free(log->pieces);
}

/* The working memory of one call. */
struct heddle_tape {
    /* What the reverse sweep will need, and arrays that end with their block. */
    struct heddle_stack recorded, borrowed;
    /* Inputs to put back, derivatives that have been cleared, and those to clear at the end. */
    struct heddle_log kept, cleared, to_clear;
    struct heddle_log *noting;
    struct heddle_chunk *spare_snapshots;
    double least_move, greatest_move;
};

/* Tapes wait here between calls, so that any thread can use one again. */
static struct heddle_tape *_Atomic heddle_spares[64];

static struct heddle_tape *heddle_open(void)
{
    struct heddle_tape *tape = NULL;
    for (size_t i = 0; !tape && i < sizeof heddle_spares / sizeof *heddle_spares; i++)
        if (atomic_load_explicit(&heddle_spares[i], memory_order_relaxed))
            tape = atomic_exchange(&heddle_spares[i], NULL);
    if (!tape)
        tape = memset(heddle_resize(NULL, sizeof *tape), 0, sizeof *tape);
    tape->least_move = -HUGE_VAL;
    tape->greatest_move = HUGE_VAL;
    return tape;
}

static void heddle_close(struct heddle_tape *tape)
{
    struct heddle_log *logs[] = {&tape->kept, &tape->cleared, &tape->to_clear};
    for (size_t i = 0; i < tape->kept.piece_count; i++)
        memcpy(tape->kept.pieces[i].start, tape->kept.pieces[i].first_value, tape->kept.pieces[i].size);
    for (size_t i = 0; i < tape->to_clear.piece_count; i++)
        memset(tape->to_clear.pieces[i].start, 0, tape->to_clear.pieces[i].size);
    for (int i = 0; i < 3; i++)
        heddle_log_empty(logs[i]);
    heddle_stack_pop(&tape->recorded, NULL);
    heddle_stack_pop(&tape->borrowed, NULL);
    for (size_t i = 0; i < sizeof heddle_spares / sizeof *heddle_spares; i++) {
        struct heddle_tape *none = NULL;
        if (atomic_compare_exchange_strong(&heddle_spares[i], &none, tape))
            return;
    }
    for (int i = 0; i < 3; i++)
        heddle_log_free(logs[i]);
    heddle_chunks_free(tape->spare_snapshots);
    heddle_stack_free(&tape->recorded);
    heddle_stack_free(&tape->borrowed);
    free(tape);
}

static inline void *heddle_push(struct heddle_tape *tape, long bytes) { return heddle_stack_push(&tape->recorded, bytes); }

static inline void heddle_release(struct heddle_tape *tape, void *block)
{
    if ((uintptr_t)tape->recorded.end - (uintptr_t)block - 1 < tape->recorded.chunk->size)
        tape->recorded.top = block;
    else
        heddle_stack_pop(&tape->recorded, block);
}

#ifdef __GNUC__
__attribute__((malloc, noinline))
#endif
static void *heddle_borrow(struct heddle_tape *tape, long bytes) { return heddle_stack_push(&tape->borrowed, bytes); }

static void heddle_give_back(struct heddle_tape *tape, void *block) { heddle_stack_pop(&tape->borrowed, block); }

/* Takes the place of malloc. The block lasts until the reverse sweep is past it. */
struct heddle_header {
    void *copied;
    size_t size;
};

static void *heddle_allocate(struct heddle_tape *tape, size_t bytes)
{
    if (bytes > SIZE_MAX / 4)
        heddle_unexpected("out of memory");
    struct heddle_header *header = (struct heddle_header *)heddle_push(tape, (long)bytes + 72) + 3;
    header->size = bytes;
    return header + 1;
}

static void *heddle_allocate_zeros(struct heddle_tape *tape, size_t bytes) { return memset(heddle_allocate(tape, bytes), 0, bytes + 8); }

static size_t heddle_block_size(const void *block) { return block ? ((const struct heddle_header *)block)[-1].size : 0; }

static void *heddle_copy(struct heddle_tape *tape, void *object, long bytes)
{
    struct heddle_header *copy = heddle_allocate(tape, bytes > 0 ? (size_t)bytes : 0);
    copy[-1].copied = object;
    return memcpy(copy, object, copy[-1].size);
}

static void heddle_put_back(const void *block)
{
    const struct heddle_header *copy = block;
    memcpy(copy[-1].copied, copy, copy[-1].size);
}

/* What is about to be overwritten is an input, which is put back at the end. */
static void heddle_keep(struct heddle_tape *tape, const void *from, const void *to) { heddle_log_save(&tape->kept, from, to); }

static inline void heddle_clear(void *from, void *to)
{
    if ((char *)from < (char *)to)
        memset(from, 0, (size_t)((char *)to - (char *)from));
}

/* Clears derivatives when they are first used, since the caller need not. */
static void heddle_clear_first(struct heddle_tape *tape, void *from, void *to)
{
    for (size_t i = heddle_log_add(&tape->cleared, from, to); i < tape->cleared.piece_count; i++)
        memset(tape->cleared.pieces[i].start, 0, tape->cleared.pieces[i].size);
}

static void heddle_clear_last(struct heddle_tape *tape, void *from, void *to) { heddle_log_add(&tape->to_clear, from, to); }
