// List scheduling for two pipes, by the longest path to the end of the block.
#include "cell_spu_backend/emit/blocks.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

namespace tilewright::spu {
namespace {

/// What the allocator has, less a few for values that only pass through the block.
constexpr int usable_registers = 104;
constexpr int least_room = 24;
/// When registers are short, work stays this close to the order in which it was written.
constexpr int tight_window = 12;
constexpr int wide_window = 1200;

struct Task {
    std::vector<std::pair<int, int>> successors; ///< Each with the cycles that it must wait.
    std::vector<int> sources;                    ///< The tasks whose results this one reads.
    int waiting_for = 0, readers = 0;
    int height = 0, earliest = 0;
    bool is_done = false;
};

class Scheduler {
public:
    explicit Scheduler(Block &block)
        : block_(block), operations_(std::move(block.operations)), tasks_(operations_.size()) {
        block.operations.clear();
        find_dependences();
        for (int i = static_cast<int>(tasks_.size()) - 1; i >= 0; --i) {
            for (const auto &[successor, wait] : tasks_[i].successors) {
                tasks_[i].height = std::max(tasks_[i].height, tasks_[successor].height + wait);
            }
            if (tasks_[i].waiting_for == 0) {
                ready_.insert(i);
            }
        }
    }

    void run() {
        while (!ready_.empty()) {
            int even = choose(Pipe::Even, false, -1);
            int odd = choose(Pipe::Odd, false, -1);
            fill_with_twin(even, odd);
            const int blocked = even >= 0 ? operations_[even].about().blocks() : 0;
            odd = blocked != 0 ? -1 : odd;
            if (even >= 0) {
                issue(even, odd >= 0);
            }
            if (odd >= 0) {
                issue(odd, false);
            }
            cycle_ += 1 + blocked;
        }
        block_.cycles = cycle_;
    }

private:
    void order(int first, int second, int wait) {
        if (first != second) {
            tasks_[first].successors.emplace_back(second, wait);
            ++tasks_[second].waiting_for;
        }
    }

    void find_dependences() {
        // Memory is a register with a negative number.
        std::unordered_map<int, int> writer;
        std::unordered_map<int, std::vector<int>> readers;
        std::set<int> from_outside;
        for (int i = 0; i < std::ssize(operations_); ++i) {
            Operation &operation = operations_[i];
            const auto read = [&](int place) {
                if (const auto found = writer.find(place); found != writer.end()) {
                    order(found->second, i, place < 0 ? 1 : operations_[found->second].about().latency());
                    tasks_[i].sources.push_back(found->second);
                    ++tasks_[found->second].readers;
                } else if (place >= register_count) {
                    from_outside.insert(place);
                }
                readers[place].push_back(i);
            };
            const auto write = [&](int place) {
                if (const auto found = writer.find(place); found != writer.end()) {
                    order(found->second, i, 1);
                }
                for (const int reader : std::exchange(readers[place], {})) {
                    order(reader, i, 1);
                }
                writer[place] = i;
            };
            std::ranges::for_each(operation.reads(), [&](const int *number) { read(*number); });
            if (operation.memory >= 0 && operation.about().unit == Unit::Load) {
                read(-1 - operation.memory);
            } else if (operation.memory >= 0) {
                write(-1 - operation.memory);
            }
            if (operation.written() >= 0) {
                write(operation.written());
                is_virtual_ = is_virtual_ || operation.written() >= register_count;
            }
            for (int j = 0; j < i && operation.about().unit == Unit::Branch; ++j) {
                order(j, i, 1);
            }
        }
        room_ = std::max(usable_registers - static_cast<int>(from_outside.size()), least_room);
    }

    [[nodiscard]] bool frees_a_register(int task) const {
        return std::ranges::any_of(tasks_[task].sources,
                                   [&](int source) { return tasks_[source].readers == 1; });
    }

    /// The best task for a pipe, or with `twins` the best that could change to it. -1 if there is none.
    [[nodiscard]] int choose(Pipe pipe, bool twins, int taken) const {
        const bool is_tight = is_virtual_ && live_ >= room_;
        int best = -1;
        for (const int i : ready_) {
            if (i > oldest_ + wide_window) {
                break;
            }
            const Operation &operation = operations_[i];
            const bool suits = twins ? operation.twin != Op::nop && info(operation.twin).pipe() == pipe
                                     : operation.about().pipe() == pipe;
            if (!suits || i == taken || tasks_[i].earliest > cycle_ ||
                (is_tight && i > oldest_ + tight_window && !frees_a_register(i))) {
                continue;
            }
            if (best < 0 || (!is_tight && tasks_[i].height > tasks_[best].height)) {
                best = i;
            }
        }
        return best;
    }

    /// Gives an idle pipe an operation that either pipe can do.
    void fill_with_twin(int &even, int &odd) {
        if ((even < 0) == (odd < 0)) {
            return;
        }
        int &idle = even < 0 ? even : odd;
        int &busy = even < 0 ? odd : even;
        const Pipe idle_pipe = even < 0 ? Pipe::Even : Pipe::Odd;
        const int other = choose(operations_[busy].about().pipe(), false, busy);
        if (operations_[busy].twin != Op::nop && other >= 0) {
            idle = std::exchange(busy, other);
        } else {
            idle = choose(idle_pipe, true, busy);
        }
        if (idle >= 0) {
            std::swap(operations_[idle].instruction.op, operations_[idle].twin);
        }
    }

    void issue(int i, bool pairs) {
        Task &task = tasks_[i];
        ready_.erase(i);
        task.is_done = true;
        live_ += operations_[i].written() >= 0 && task.readers > 0 ? 1 : 0;
        for (const int source : task.sources) {
            live_ -= --tasks_[source].readers == 0 && operations_[source].written() >= 0 ? 1 : 0;
        }
        for (const auto &[successor, wait] : task.successors) {
            // A twin may take longer than the operation that the wait was found for.
            const int cycles = wait > 1 ? operations_[i].about().latency() : wait;
            tasks_[successor].earliest = std::max(tasks_[successor].earliest, cycle_ + cycles);
            if (--tasks_[successor].waiting_for == 0) {
                ready_.insert(successor);
            }
        }
        while (oldest_ < std::ssize(tasks_) && tasks_[oldest_].is_done) {
            ++oldest_;
        }
        block_.operations.push_back(operations_[i]);
        block_.operations.back().pairs_with_next = pairs;
    }

    Block &block_;
    std::vector<Operation> operations_;
    std::vector<Task> tasks_;
    std::set<int> ready_;
    bool is_virtual_ = false;
    int cycle_ = 0, oldest_ = 0, live_ = 0, room_ = 0;
};

} // namespace

void schedule(Block &block) {
    Scheduler(block).run();
}

} // namespace tilewright::spu
