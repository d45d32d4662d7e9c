#include "schedules/gpu/updates.h"

#include "schedules/gpu/accesses.h"

namespace tilewright::gpu {
namespace {

using namespace ir;

constexpr int threads = 128;
/// A longer sum is too slow in one thread.
constexpr double longest_serial_sum = 1 << 14;

/// The term of an update that only adds 32-bit integers, or nothing.
Expr added_term(const Stage &stage, const Definition &update) {
    const Type type = stage.types[0];
    const auto *sum = update.values[0].as<Add>();
    const bool adds = update.values.size() == 1 && type.is_int_or_uint() && type.bits() == 32 &&
                      sum != nullptr && !update.reduction.empty() &&
                      graph_equal(sum->a, read(type, stage.name, update.at)) &&
                      !reads_stage(bundle({sum->b, bundle(update.at), update.predicate}), stage.name);
    return adds ? sum->b : Expr();
}

Stmt add_atomically(Accesses &accesses, const Storage &storage, const Exprs &at, const Expr &term) {
    return accesses.evaluate({storage.index(at, 0), term}, [&](const Exprs &lowered) {
        Bindings parts;
        const Expr index = name_it(parts, unique_name("update.index"), lowered[0]);
        const Expr sum = load(term.type(), storage.buffer(0), index) +
                         name_it(parts, unique_name("update.term"), lowered[1]);
        return with_lets(parts, Atomic::make(storage.buffer(0), "", store(storage.buffer(0), index, sum)));
    });
}

Stmt run_definition(const Scheduling &s, const Stage &stage, const Definition &definition,
                    const Bounds &box) {
    const Expr term = added_term(stage, definition);
    std::vector<std::pair<std::string, Interval>> parallel;
    for (int d = 0; d < stage.dimensions; ++d) {
        if (definition.is_pure_in(d)) {
            parallel.emplace_back(axis_name(d), box[d]);
        }
    }
    Accesses accesses(s.memory);
    const Stmt step = term.defined() ? add_atomically(accesses, s.memory[stage.name], definition.at, term)
                                     : accesses.write(stage, {definition.at}, definition.values, {1, 1, 1});
    Stmt body = accesses.evaluate({definition.predicate},
                                  [&](const Exprs &test) { return IfThenElse::make(test[0], step); });
    if (term.defined()) {
        for (const auto &[name, first, count] : definition.reduction) {
            parallel.emplace_back(name, Interval(first, first + count - 1));
        }
    } else {
        body = reduction_loops(definition, body);
    }

    Bindings host;
    Bindings kernel{{batch_image, block_index(2)}};
    const Expr number = (cast<std::int64_t>(block_index(0)) * threads) + int_variable(thread_number);
    Digits digits(number, kernel);
    Expr count = make_one(Int(64));
    for (const auto &[name, range] : parallel) {
        const Expr size = name_it(host, unique_name("update.extent"), simplify(max(extent(range), 0)));
        const Expr coordinate = range.min + digits.next(size);
        kernel.emplace_back(name, coordinate);
        count *= size;
    }
    count = name_it(host, unique_name("update.count"), simplify(count));
    body =
        IfThenElse::make(number < count, with_lets(kernel, ProducerConsumer::make_produce(stage.name, body)));
    return with_lets(
        host, s.kernels.launch(body, {{(count + threads - 1) / threads, 1, s.memory.batch()}, threads, 0}));
}

} // namespace

bool runs_by_updates(const Plan &plan, const Group &group, const Estimates &estimates,
                     const Regions &regions) {
    const Stage &stage = plan.graph[group.heads[0]];
    const double points = estimates.points(regions.at(stage.name).stored);
    const Bounds point(std::vector(stage.dimensions, Interval(0, 0)));
    return !stage.is_pure() || std::ranges::any_of(stage.definitions, [&](const Definition &update) {
        return group.stages.size() == 1 && added_term(stage, update).defined() &&
               estimates.evaluations(update, point) > std::max(longest_serial_sum, points);
    });
}

Stmt compute_updates(const Scheduling &scheduling, const Stage &stage) {
    std::vector<Stmt> code;
    for (std::size_t i = 0; i < stage.definitions.size(); ++i) {
        code.push_back(run_definition(scheduling, stage, stage.definitions[i],
                                      scheduling.regions.at(stage.name).definitions[i]));
    }
    return block(code);
}

} // namespace tilewright::gpu
