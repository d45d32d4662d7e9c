#include "schedules/x86/points.h"

#include "schedules/interior.h"
#include "schedules/patterns.h"
#include "schedules/x86/idioms.h"

#include <fmt/format.h>

namespace tilewright::x86 {
namespace {

using namespace ir;

Expr first_conjunct(const Expr &condition) {
    const auto *both = condition.as<And>();
    return both != nullptr ? first_conjunct(both->a) : condition;
}

class Builder {
public:
    Builder(const Memory &memory, const Stage &stage, const std::vector<Point> &points,
            std::set<std::string> inner)
        : memory_(memory), stage_(stage), storage_(memory[stage.name]), points_(points),
          inner_(std::move(inner)), values_(static_cast<int>(stage.types.size() + stage.temporaries.size())) {
    }

    PointCode build(const std::vector<Definition> &definitions) {
        for (const Definition &definition : definitions) {
            for (const ReductionVariable &variable : definition.reduction) {
                inner_.insert(variable.var);
            }
        }
        const Stmt body =
            definitions.size() == 1 ? write(definitions[0], Into::storage) : reduce(definitions);
        return {invariants_, body};
    }

private:
    enum class Into : std::uint8_t { storage, registers };

    [[nodiscard]] std::string running(std::size_t point, int value) const {
        return fmt::format("{}.{}.{}", prefix_, point, value);
    }

    /// Lowers `parts` together, and hands them to `use` inside the lets of what they share.
    Stmt with_lowered(const Exprs &parts, const std::function<Stmt(const Exprs &)> &use) {
        const auto [shared, e] = name_shared_parts(
            memory_.flatten(hoist_branches(tidy_coordinates(resolve_hints(tidy_offsets(bundle(parts)))))));
        return with_lets(shared, use(unbundle(e)));
    }

    /// LLVM does not lift a branch out of a loop, so the rows that a border stands for are found beforehand.
    Expr hoist_branches(const Expr &e) {
        Contains varies([&](const Expr &node) {
            const auto *variable = node.as<Variable>();
            return as_read(node) != nullptr || node.as<Load>() != nullptr ||
                   (variable != nullptr && inner_.contains(variable->name));
        });
        return replace(e, [&](const Expr &node) {
            if (Call::as_intrinsic(node, {Call::if_then_else}) == nullptr || varies(node)) {
                return Expr();
            }
            const auto [entry, is_new] = hoisted_.try_emplace(node);
            if (is_new) {
                entry->second =
                    name_it(invariants_, unique_name("point.row"), common_subexpression_elimination(node));
            }
            return entry->second;
        });
    }

    /// The definition at one point, with the stage's own values read from where they are kept.
    [[nodiscard]] Definition at_point(const Definition &definition, std::size_t point, Into kept) const {
        const Expr body = replace(definition.body(), [&](const Expr &node) {
            const Call *call = as_read(node);
            const bool own = kept == Into::registers && call != nullptr && call->name == stage_.name;
            return own ? load(call->type, running(point, call->value_index), 0) : Expr();
        });
        return definition.with_body(replace(body, points_[point]));
    }

    Stmt write(const Definition &definition, Into into) {
        // Points with predicates cannot share loads, which may be safe for one and not for another.
        const std::size_t together = is_const_one(definition.predicate) ? points_.size() : 1;
        std::vector<Stmt> code;
        for (std::size_t first = 0; first < points_.size(); first += together) {
            const Stmt stores = write_points(definition, into, first, together);
            code.push_back(
                with_lowered({at_point(definition, first, into).predicate},
                             [&](const Exprs &predicate) { return IfThenElse::make(predicate[0], stores); }));
        }
        return block(code);
    }

    Stmt write_points(const Definition &definition, Into into, std::size_t first, std::size_t count) {
        Exprs parts;
        for (std::size_t point = first; point < first + count; ++point) {
            const Definition here = at_point(definition, point, into);
            parts.push_back(into == Into::storage ? storage_.index(here.at) : Expr(0));
            parts.insert(parts.end(), here.values.begin(), here.values.end());
        }
        return with_lowered(parts, [&](const Exprs &lowered) {
            // An update reads all of its old values before it writes any.
            Bindings results;
            std::vector<Stmt> stores;
            auto part = lowered.begin();
            for (std::size_t point = first; point < first + count; ++point) {
                const Expr index = name_it(results, unique_name("point.index"), *part++);
                for (int value = 0; value < values_; ++value) {
                    const Expr sample = name_it(results, unique_name("point.sample"), *part++);
                    stores.push_back(into == Into::storage ? storage_.store(index, value, sample)
                                                           : store(running(point, value), 0, sample));
                }
            }
            return with_lets(results, block(stores));
        });
    }

    Stmt reduce(const Definitions &definitions) {
        std::vector<Stmt> code;
        for (auto first = definitions.begin(); first != definitions.end();) {
            const auto same_gate = [&](const Definition &other) {
                return graph_equal(other.predicate, first->predicate);
            };
            const auto last =
                is_gated(stage_, *first) ? std::find_if_not(first, definitions.end(), same_gate) : first + 1;
            if (is_gated(stage_, *first)) {
                code.push_back(gated({first, last}));
            } else {
                code.push_back(packs_bits(stage_, *first)
                                   ? pack(*first)
                                   : reduction_loops(*first, write(*first, Into::registers)));
            }
            first = last;
        }
        for (std::size_t point = 0; point < points_.size(); ++point) {
            const Expr index =
                storage_.index(unbundle(tidy_offsets(replace(bundle(definitions[0].at), points_[point]))));
            for (int value = 0; value < std::ssize(stage_.types); ++value) {
                code.push_back(
                    storage_.store(index, value, load(stage_.types[value], running(point, value), 0)));
            }
        }
        return with_registers(block(code));
    }

    /// Updates with one gate run in all lanes, but only if any of them needs it.
    Stmt gated(const Definitions &updates) {
        const Expr predicate = updates[0].predicate;
        std::vector<Stmt> code;
        for (Definition update : updates) {
            for (int value = 0; value < values_; ++value) {
                update.values[value] = select(predicate, update.values[value],
                                              read(stage_.type_of(value), stage_.name, update.at, value));
            }
            update.predicate = const_true();
            code.push_back(reduction_loops(update, write(update, Into::registers)));
        }
        Expr needed = const_false();
        for (const Point &point : points_) {
            needed = needed || replace(predicate, point);
        }
        return with_lowered({needed},
                            [&](const Exprs &lowered) { return if_any_lane(lowered[0], block(code)); });
    }

    /// Vectors run along the bits, and each word is one compare and one move from a mask register.
    Stmt pack(const Definition &update) {
        Exprs conditions;
        for (std::size_t point = 0; point < points_.size(); ++point) {
            for (int value = 0; value < values_; ++value) {
                conditions.push_back(replace(packed_condition(stage_, update, value), points_[point]));
            }
        }
        const auto write_words = [&](const Exprs &words) {
            std::vector<Stmt> stores;
            for (int i = 0; i < std::ssize(words); ++i) {
                const std::string word = running(i / values_, i % values_);
                stores.push_back(store(word, 0, load(words[i].type(), word, 0) | words[i]));
            }
            return block(stores);
        };
        Stmt code = with_words(update, conditions, write_words);

        // Masks tend to be sparse. If all of them start with one test, words that fail it need no more.
        const Expr gate = first_conjunct(conditions[0]);
        if (!gate.same_as(conditions[0]) && std::ranges::all_of(conditions, [&](const Expr &condition) {
                return graph_equal(first_conjunct(condition), gate);
            })) {
            code = with_words(update, {gate},
                              [&](const Exprs &word) { return IfThenElse::make(word[0] != 0, code); });
        }
        return code;
    }

    /// Evaluates each condition for all bits at once, and hands `use` the words. LLVM keeps them in
    /// registers.
    Stmt with_words(const Definition &update, const Exprs &conditions,
                    const std::function<Stmt(const Exprs &)> &use) {
        const std::string &bit = update.reduction[0].var;
        const Type word = stage_.types[0];
        std::vector<std::string> masks;
        Exprs words;
        while (masks.size() < conditions.size()) {
            const Expr mask = load(Bool(word.bits()), masks.emplace_back(unique_name("point.mask")),
                                   Ramp::make(0, 1, word.bits()));
            words.push_back(Reinterpret::make(word, mask));
        }
        const Stmt compare = with_lowered(conditions, [&](const Exprs &lowered) {
            std::vector<Stmt> stores;
            for (std::size_t i = 0; i < masks.size(); ++i) {
                stores.push_back(store(masks[i], int_variable(bit), lowered[i]));
            }
            return block(stores);
        });
        Stmt code = block({loop(bit, {0, word.bits() - 1}, compare, ForType::Vectorized), use(words)});
        for (const std::string &mask : masks) {
            code = on_stack(mask, Bool(), word.bits(), code);
        }
        return code;
    }

    [[nodiscard]] Stmt with_registers(Stmt body) const {
        for (std::size_t point = 0; point < points_.size(); ++point) {
            for (int value = 0; value < values_; ++value) {
                body = on_stack(running(point, value), stage_.type_of(value), 1, body);
            }
        }
        return body;
    }

    const Memory &memory_;
    const Stage &stage_;
    const Storage &storage_;
    const std::vector<Point> &points_;
    std::set<std::string> inner_;
    int values_;
    std::string prefix_ = unique_name("point.running");
    Bindings invariants_;
    std::map<Expr, Expr, IRGraphDeepCompare> hoisted_;
};

} // namespace

PointCode compute_points(const Memory &memory, const Stage &stage, const std::vector<Definition> &definitions,
                         const std::vector<Point> &points, const std::set<std::string> &inner) {
    return Builder(memory, stage, points, inner).build(definitions);
}

} // namespace tilewright::x86
