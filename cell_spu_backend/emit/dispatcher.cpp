#include "cell_spu_backend/emit/dispatcher.h"

#include "cell_spu_backend/emit/vectors.h"
#include "cell_spu_backend/isa/channels.h"

#include <algorithm>

namespace tilewright::spu {
namespace {

using enum Op;

/// The dispatcher leaves the command's first quadword in `head`, and its first argument in `argument`.
enum Register : std::uint8_t {
    head = reserved::count,
    argument,
    size,
    high,
    low,
    tag,
    kind,
    part,
    limit,
    spare
};

constexpr int arguments_pointer = 4;

struct Code {
    std::vector<Line> lines;

    void label(const std::string &name, const std::string &comment = "") {
        if (!comment.empty()) {
            lines.emplace_back(Comment{comment});
        }
        lines.emplace_back(Label{name});
    }
    void op(Op op, int rt, int ra, int rb = 0, int rc = 0) {
        lines.emplace_back(Instruction{op, rt, ra, rb, rc});
    }
    void with_number(Op op, int rt, int ra, int number) {
        lines.emplace_back(Instruction{.op = op, .rt = rt, .ra = ra, .immediate = number});
    }
    void with_label(Op op, int rt, const std::string &target) {
        lines.emplace_back(Instruction{.op = op, .rt = rt, .label = target});
    }
    void word(int rt, int quad, int number) { with_number(rotqbyi, rt, quad, 4 * number); }

    void enqueue(int bytes) {
        for (const auto &[number, from] : {std::pair<int, int>{channel::local_address, argument},
                                           {channel::address_high, high},
                                           {channel::address_low, low},
                                           {channel::size, bytes},
                                           {channel::tag, tag},
                                           {channel::command, kind}}) {
            with_number(wrch, from, 0, number);
        }
    }
};

void add_entry(Code &code, int stack_pointer) {
    code.label("_start", "Fetches the first commands from argp.");
    code.with_number(ila, stack_register, 0, stack_pointer);
    code.word(high, arguments_pointer, 0);
    code.word(low, arguments_pointer, 1);
    code.with_label(ila, argument, boot_label);
    code.with_number(il, size, 0, TW_SPU_BOOT_BYTES);
    code.with_number(il, tag, 0, 0);
    code.with_number(il, kind, 0, mfc::get);
    code.enqueue(size);
    code.with_number(il, reserved::signals, 0, 0);
    code.with_number(il, reserved::signals + 1, 0, 0);
    code.with_label(ila, reserved::next_command, boot_label);
    code.with_number(il, argument, 0, 1);

    code.label(routine_labels[TW_SPU_WAIT], "Waits for the tags of a mask.");
    code.with_number(wrch, argument, 0, channel::tag_mask);
    code.with_number(il, spare, 0, mfc::update_all);
    code.with_number(wrch, spare, 0, channel::tag_update);
    code.with_number(rdch, spare, 0, channel::tag_status);

    code.label(dispatch_label, "A command starts with its routine and the address of the next command.");
    code.with_number(ori, reserved::command, reserved::next_command, 0);
    code.with_number(lqd, head, reserved::next_command, 0);
    code.word(reserved::next_command, head, TW_SPU_WORD_NEXT);
    code.word(argument, head, TW_SPU_WORD_ARGUMENT);
    code.op(bi, 0, head);
}

void add_transfer(Code &code) {
    const std::string name = routine_labels[TW_SPU_TRANSFER];
    code.label(name, "Queues a list, a signal, or a run of bytes in as many pieces as it takes.");
    code.with_number(lqd, high, reserved::command, quad_bytes);
    code.word(size, head, TW_SPU_WORD_ARGUMENT + 1);
    code.with_number(il, limit, 0, mfc::largest_transfer);
    code.word(low, high, 1);
    code.word(tag, high, 2);
    code.word(kind, high, 3);
    code.with_label(brz, size, dispatch_label);
    code.label(name + ".piece");
    code.op(cgt, spare, size, limit);
    code.op(selb, part, size, limit, spare);
    code.enqueue(part);
    code.with_label(brz, spare, dispatch_label);
    code.op(sf, size, part, size);
    code.op(a, argument, argument, part);
    code.op(cg, spare, low, part);
    code.op(a, low, low, part);
    code.op(a, high, high, spare);
    code.with_label(br, 0, name + ".piece");
}

void add_await(Code &code, tw_spu_routine routine) {
    const int which = routine - TW_SPU_AWAIT_FILLED;
    const int seen = reserved::signals + which;
    const std::string name = routine_labels[routine];
    code.label(name + ".more", "Waits for one bit of a signal register, and keeps the others.");
    code.with_number(rdch, spare, 0, channel::signal_1 + which);
    code.op(or_, seen, seen, spare);
    code.label(name);
    code.op(and_, spare, seen, argument);
    code.with_label(brz, spare, name + ".more");
    code.op(andc, seen, seen, argument);
    code.with_label(br, 0, dispatch_label);
}

/// Copies quadwords upwards from any address, eight at a time and then singly; or else just one for each
/// entry.
Blocks move_routine(bool picks, ConstantPool &pool) {
    constexpr int batch_bits = 3;
    Flow flow;
    Vectors vectors(flow);
    const auto word = [&](Value quad, int number) {
        return vectors.scalar(Vector::within(quad, 4 * number, 4));
    };
    const Value command = flow.add({.kind = Node::Kind::command});
    flow.begin(word(flow.load(command, 0), TW_SPU_WORD_ARGUMENT));
    const Value entry = flow.load(flow.counter(command, flow.word(quad_bytes)), quad_bytes);
    Value from = word(entry, 0);
    Value to = word(entry, 1);
    const Value control = vectors.shifting_control(from);
    const auto copy = [&](int count) {
        std::vector<Value> quads;
        for (int i = 0; i <= count; ++i) {
            quads.push_back(flow.load_changing(from, i * quad_bytes));
        }
        for (int i = 0; i < count; ++i) {
            flow.store(to, i * quad_bytes, flow.op(shufb, quads[i], quads[i + 1], control));
        }
    };
    const auto copy_batches = [&](Value batches, int count) {
        flow.begin(batches);
        from = flow.counter(from, flow.word(count * quad_bytes));
        to = flow.counter(to, flow.word(count * quad_bytes));
        copy(count);
        flow.end();
        from = flow.result(from);
        to = flow.result(to);
    };
    if (picks) {
        copy(1);
    } else {
        copy_batches(flow.with_immediate(rotmi, word(entry, 2), -batch_bits), 1 << batch_bits);
        copy_batches(flow.with_immediate(andi, word(entry, 2), (1 << batch_bits) - 1), 1);
    }
    return compile(flow, pool);
}

} // namespace

std::vector<Line> dispatcher(int stack_pointer, ConstantPool &pool) {
    Code code;
    add_entry(code, stack_pointer);
    add_transfer(code);
    add_await(code, TW_SPU_AWAIT_FILLED);
    add_await(code, TW_SPU_AWAIT_FREE);
    code.label(routine_labels[TW_SPU_STOP]);
    code.with_number(stop, 0, 0, exit_signal);
    code.lines.emplace_back(Comment{"Moves rows within the local store."});
    for (const tw_spu_routine routine : {TW_SPU_MOVE, TW_SPU_PICK}) {
        std::ranges::copy(to_lines(move_routine(routine == TW_SPU_PICK, pool), routine_labels[routine]),
                          std::back_inserter(code.lines));
    }
    return code.lines;
}

} // namespace tilewright::spu
