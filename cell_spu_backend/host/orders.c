#include "cell_spu_backend/host/orders.h"

#include "cell_spu_backend/host/boxes.h"

#include <stdlib.h>
#include <string.h>

enum { LOCAL = TW_SPU_WORD_ARGUMENT, SIZE, HIGH, LOW, TAG, COMMAND, TRANSFER_WORDS };
enum { ELEMENT_BYTES = 8, NOTHING = -1 };

static int is_stored(const orders *o) {
    return o->slot_bytes != 0 && !o->is_out_of_memory;
}

/* Appends zeros at a multiple of `alignment`, and gives their offset. */
static int64_t append(orders *o, int64_t bytes, int alignment) {
    const int64_t offset = round_up(o->size, alignment);
    if (is_stored(o) && offset + bytes > o->capacity) {
        const int64_t capacity = 2 * (offset + bytes) + 4096;
        unsigned char *memory = calloc((size_t)capacity + DMA_LINE, 1);
        if (memory == NULL) {
            o->is_out_of_memory = 1;
        } else {
            unsigned char *aligned = memory + (DMA_LINE - (uintptr_t)memory % DMA_LINE);
            if (o->size != 0) {
                memcpy(aligned, o->bytes, (size_t)o->size);
            }
            free(o->memory);
            o->memory = memory;
            o->bytes = aligned;
            o->capacity = capacity;
        }
    }
    o->size = offset + bytes;
    return offset;
}

void tw_spu_set_word(orders *o, int64_t command, int word, int64_t value) {
    if (is_stored(o) && command != NOTHING) {
        tw_spu_store(o->bytes + command + (4 * word), (uint64_t)value, 4);
    }
}

static int64_t local_address(const orders *o, int64_t offset) {
    return o->block_address + offset - o->block_start;
}

int64_t tw_spu_command(orders *o, int32_t address, int words) {
    const int64_t command = append(o, round_up(4 * words, QUAD), QUAD);
    tw_spu_set_word(o, command, TW_SPU_WORD_ROUTINE, address);
    tw_spu_set_word(o, o->link, TW_SPU_WORD_NEXT, local_address(o, command));
    o->link = command;
    o->open = NOTHING;
    return command;
}

void tw_spu_simple_command(orders *o, tw_spu_routine routine, uint32_t argument) {
    tw_spu_set_word(o, tw_spu_command(o, o->plan->routines[routine], 4), TW_SPU_WORD_ARGUMENT, argument);
}

static int64_t transfer(orders *o, int command, int tag, int64_t local, int64_t bytes, uint64_t address) {
    const int64_t offset = tw_spu_command(o, o->plan->routines[TW_SPU_TRANSFER], TRANSFER_WORDS);
    const int64_t words[] = {local, bytes, (int64_t)(address >> 32), (uint32_t)address, tag, command};
    for (int word = LOCAL; word < TRANSFER_WORDS; ++word) {
        tw_spu_set_word(o, offset, word, words[word - LOCAL]);
    }
    return offset;
}

static int64_t anchored(orders *o, int64_t command, anchor from, int spe) {
    if (is_stored(o) && o->patch_count == o->patch_capacity) {
        patch *patches = realloc(o->patches, (size_t)(2 * o->patch_count + 16) * sizeof(patch));
        o->is_out_of_memory = patches == NULL;
        o->patches = patches != NULL ? patches : o->patches;
        o->patch_capacity = 2 * o->patch_count + 16;
    }
    if (is_stored(o)) {
        o->patches[o->patch_count++] = (patch){command + (4 * HIGH), from, spe};
    }
    return command;
}

/* Its size stays 0 unless another block follows. */
static void fetch_next_block(orders *o) {
    const int64_t slot = round_up(o->plan->heap_start, DMA_LINE) + (o->blocks % ORDER_SLOTS * o->slot_bytes);
    o->fetch = anchored(o, transfer(o, MFC_GET, TAG_ORDERS, slot, 0, 0), FROM_ORDERS, 0);
}

static void end_block(orders *o) {
    append(o, 0, DMA_LINE);
    tw_spu_set_word(o, o->fetched_by, SIZE, o->size - o->block_start);
    o->longest_block = most(o->longest_block, o->size - o->block_start);
}

void tw_spu_next_block(orders *o, uint32_t tags) {
    tw_spu_simple_command(o, TW_SPU_WAIT, 1U << TAG_ORDERS);
    if (o->blocks == 0) {
        append(o, TW_SPU_BOOT_BYTES - o->size, 1);
    }
    end_block(o);
    tw_spu_set_word(o, o->fetch, HIGH, o->size >> 32);
    tw_spu_set_word(o, o->fetch, LOW, o->size);
    o->fetched_by = o->fetch;
    o->block_start = o->size;
    o->block_address = round_up(o->plan->heap_start, DMA_LINE) + (o->blocks++ % ORDER_SLOTS * o->slot_bytes);
    tw_spu_simple_command(o, TW_SPU_WAIT, tags);
    fetch_next_block(o);
    tw_spu_mark(o);
}

void tw_spu_begin_orders(orders *o, const tw_spu_plan *plan, int segment, int64_t slot_bytes) {
    *o = (orders){.plan = plan,
                  .segment = segment,
                  .turn = -1,
                  .slot_bytes = slot_bytes,
                  .block_address = plan->boot,
                  .link = NOTHING,
                  .fetched_by = NOTHING};
    anchored(o, transfer(o, MFC_GET, TAG_ORDERS, plan->uniform_table, (int64_t)plan->uniforms * QUAD, 0),
             FROM_UNIFORMS, 0);
    fetch_next_block(o);
    /* This block only fetches the first tile. */
    tw_spu_next_block(o, 1U << TAG_ORDERS);
}

void tw_spu_end_orders(orders *o) {
    tw_spu_simple_command(o, TW_SPU_WAIT, ALL_TAGS);
    tw_spu_simple_command(o, TW_SPU_STOP, 0);
    end_block(o);
}

void tw_spu_free_orders(orders *o) {
    free(o->memory);
    free(o->patches);
    memset(o, 0, sizeof *o);
}

void tw_spu_mark(orders *o) {
    o->mark = o->link;
    o->resume = local_address(o, round_up(o->size, QUAD));
    o->open = NOTHING;
}

void tw_spu_go_to_mark(orders *o) {
    const int64_t end = o->link;
    o->link = o->mark;
    o->mark = end == o->mark ? NOTHING : end;
    o->open = NOTHING;
}

void tw_spu_come_back(orders *o) {
    if (o->mark != NOTHING) {
        tw_spu_set_word(o, o->link, TW_SPU_WORD_NEXT, o->resume);
        o->link = o->mark;
    }
}

void tw_spu_send(orders *o, int64_t from, int64_t bytes, int spe, int64_t to, int tag) {
    anchored(o, transfer(o, MFC_PUT, tag, from, bytes, (uint64_t)to), FROM_LOCAL_STORE, spe);
}

void tw_spu_signal(orders *o, int spe, anchor which, uint32_t bit, int tag, int after_puts) {
    const int64_t command =
        anchored(o, transfer(o, MFC_SEND_SIGNAL + (after_puts ? MFC_FENCE : 0), tag, 0, 4, 0), which, spe);
    const int64_t word = append(o, QUAD, QUAD) + 12;
    tw_spu_set_word(o, word, 0, bit);
    tw_spu_set_word(o, command, LOCAL, local_address(o, word));
}

void tw_spu_list(orders *o, dma_list *list, uint64_t address, int64_t bytes) {
    while (bytes > 0) {
        /* A list has one high word, so nothing in it crosses a multiple of 4 GiB. */
        const uint64_t high = address & ~(uint64_t)UINT32_MAX;
        const int64_t size =
            least(least(bytes, LARGEST_TRANSFER), (int64_t)(high + UINT32_MAX + 1 - address));
        if (o->open == NOTHING || o->open != list->offset || high != list->high ||
            o->open_count * ELEMENT_BYTES == LARGEST_TRANSFER) {
            list->offset = transfer(o, list->command + MFC_LIST, list->tag, list->local, 0, high);
            list->high = high;
            tw_spu_set_word(o, list->offset, LOW, local_address(o, o->size));
            o->open = list->offset;
            o->open_count = 0;
        }
        const int64_t element = append(o, ELEMENT_BYTES, ELEMENT_BYTES);
        tw_spu_set_word(o, element, 0, size);
        tw_spu_set_word(o, element, 1, (uint32_t)address);
        tw_spu_set_word(o, o->open, SIZE, ++o->open_count * ELEMENT_BYTES);
        list->local += round_up(size, QUAD);
        address += (uint64_t)size;
        bytes -= size;
    }
}

void tw_spu_move(orders *o, int64_t from, int64_t to, int64_t bytes) {
    const int picks = bytes <= QUAD;
    if (o->open == NOTHING || o->open != o->moves[picks]) {
        const int64_t command = tw_spu_command(o, o->plan->routines[picks ? TW_SPU_PICK : TW_SPU_MOVE], 4);
        o->open = o->moves[picks] = command;
        o->open_count = 0;
    }
    const int64_t entry = append(o, QUAD, QUAD);
    tw_spu_set_word(o, entry, 0, from);
    tw_spu_set_word(o, entry, 1, to);
    tw_spu_set_word(o, entry, 2, divide_up(bytes, QUAD));
    tw_spu_set_word(o, o->open, TW_SPU_WORD_ARGUMENT, ++o->open_count);
}
