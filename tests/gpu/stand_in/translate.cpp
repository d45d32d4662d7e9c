#include "tests/gpu/stand_in/translate.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <fmt/args.h>
#include <fmt/format.h>
#include <map>

namespace tilewright::stand_in {
namespace {

using Words = std::vector<std::string>;

Words split(const std::string &text, const char *separators) {
    Words words;
    boost::split(words, text, boost::is_any_of(separators));
    std::erase(words, "");
    return words;
}

/// Such as s16 or pred. Registers hold bits, which each instruction reads as its own type.
struct Type {
    char kind;
    int bits;

    static Type of(const std::string &word) {
        return word == "pred" ? Type{'u', 8} : Type{word[0], std::stoi(word.substr(1))};
    }
    static bool names_one(const std::string &word) {
        return word == "pred" ||
               (boost::is_any_of("bfsu")(word[0]) && word.size() > 1 && std::isdigit(word[1]) != 0);
    }

    [[nodiscard]] std::string name() const {
        static const std::map<int, std::string> integers{
            {8, "char"}, {16, "short"}, {32, "int"}, {64, "long"}};
        if (kind == 'f') {
            return bits == 32 ? "float" : "double";
        }
        return (kind == 's' ? "" : "u") + integers.at(bits);
    }
    [[nodiscard]] Type as(char other) const { return {other, bits}; }
};

std::string bits_of(const std::string &operand) {
    static const std::map<std::string, std::string> special{{"%tid.x", "get_local_id(0)"},
                                                            {"%ntid.x", "get_local_size(0)"},
                                                            {"%ctaid.x", "get_group_id(0)"},
                                                            {"%ctaid.y", "get_group_id(1)"},
                                                            {"%ctaid.z", "get_group_id(2)"}};
    if (special.contains(operand)) {
        return special.at(operand);
    }
    if (operand.starts_with("0f") || operand.starts_with("0d")) {
        return "0x" + operand.substr(2) + "UL";
    }
    const bool is_number = operand[0] == '-' || std::isdigit(operand[0]) != 0;
    return is_number ? boost::erase_all_copy(operand, "U") + "UL"
                     : boost::replace_all_copy(operand, "%", "_");
}

std::string value_of(const std::string &operand, Type type) {
    return fmt::format("as_{}(({}){})", type.name(), type.as('u').name(), bits_of(operand));
}

std::string assign(const std::string &operand, Type type, const std::string &value) {
    return fmt::format("{} = as_{}(({})({}));", bits_of(operand),
                       type.as(type.kind == 'f' ? 'u' : type.kind).name(), type.name(), value);
}

/// {0} to {2} are the operands as the instruction's type, {u0} and so on the same unsigned and widened, and
/// {n} its bits.
const std::map<std::string, const char *> &formulas(bool floats) {
    static const std::map<std::string, const char *> real{{"add", "{0} + {1}"},
                                                          {"sub", "{0} - {1}"},
                                                          {"mul", "{0} * {1}"},
                                                          {"div", "{0} / {1}"},
                                                          {"fma", "fma({0}, {1}, {2})"},
                                                          {"min", "fmin({0}, {1})"},
                                                          {"max", "fmax({0}, {1})"},
                                                          {"abs", "fabs({0})"},
                                                          {"neg", "-{0}"},
                                                          {"sqrt", "sqrt({0})"},
                                                          {"rcp", "1 / {0}"},
                                                          {"mov", "{0}"},
                                                          {"ex2", "exp2({0})"},
                                                          {"lg2", "log2({0})"},
                                                          {"rsqrt", "1 / sqrt({0})"},
                                                          {"selp", "{p} ? {0} : {1}"}};
    static const std::map<std::string, const char *> whole{
        {"add", "{u0} + {u1}"},
        {"sub", "{u0} - {u1}"},
        {"mul.lo", "{u0} * {u1}"},
        {"mad.lo", "{u0} * {u1} + {u2}"},
        {"mul.hi", "mul_hi({0}, {1})"},
        {"mad.hi", "mul_hi({0}, {1}) + {u2}"},
        {"div", "{1} == 0 ? -1 : {0} / {1}"},
        {"rem", "{1} == 0 ? -1 : {0} % {1}"},
        {"min", "{0} < {1} ? {0} : {1}"},
        {"max", "{0} < {1} ? {1} : {0}"},
        {"abs", "{0} < 0 ? -{u0} : {u0}"},
        {"neg", "-{u0}"},
        {"and", "{0} & {1}"},
        {"or", "{0} | {1}"},
        {"xor", "{0} ^ {1}"},
        {"not", "~{0}"},
        {"mov", "{0}"},
        {"cvta", "{0}"},
        {"selp", "{p} ? {0} : {1}"},
        {"shl", "{w1} >= {n} ? 0 : {u0} << {w1}"},
        {"shr", "{w1} >= {n} ? {0} >> ({n} - 1) >> 1 : {0} >> {w1}"},
        {"shf.l", "upsample({1}, {0}) << ({w2} & 31) >> 32"},
        {"shf.r", "upsample({1}, {0}) >> ({w2} & 31)"},
        {"bfe", "({type})({u0} << ({n} - {w1} - {w2})) >> ({n} - {w2})"},
        {"prmt", "permute({0}, {1}, {2})"},
        {"clz", "clz({0})"},
        {"popc", "popcount({0})"},
        {"bfind", "{0} == 0 ? -1 : {n} - 1 - clz({0})"}};
    return floats ? real : whole;
}

class Instruction {
public:
    explicit Instruction(const std::string &text) : text_(text), operands_(split(text, " \t\n,{}[]")) {
        parts_ = split(operands_[0], ".");
        operands_.erase(operands_.begin());
        for (const std::string &part : parts_) {
            if (Type::names_one(part)) {
                types_.push_back(Type::of(part));
            }
        }
    }

    [[nodiscard]] std::string code() const {
        const std::string &name = parts_[0];
        if (name == "ret" || name == "bra") {
            return "goto " + (name == "ret" ? "done" : boost::erase_all_copy(operands_[0], "$")) + ";";
        }
        if (name == "bar") {
            return "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";
        }
        if (types_.empty()) {
            refuse();
        }
        if (name == "ld" || name == "st" || name == "atom" || name == "red") {
            return access();
        }
        if (name == "setp" || name == "cvt") {
            return name == "setp" ? comparison() : conversion();
        }
        return name == "mov" && operands_.size() > 2 ? packing() : arithmetic();
    }

private:
    [[noreturn]] void refuse() const { throw std::runtime_error("the stand-in does not know " + text_); }
    [[nodiscard]] bool has(const char *part) const { return std::ranges::count(parts_, part) != 0; }
    [[nodiscard]] std::string source(std::size_t i, Type type) const {
        return i + 1 < operands_.size() ? value_of(operands_[i + 1], type) : "";
    }

    [[nodiscard]] std::string arithmetic() const {
        const Type type = types_[0];
        if (has("f16x2")) {
            return assign(operands_[0], {'u', 32},
                          fmt::format("extreme_halves({}, {}, {})", bits_of(operands_[1]),
                                      bits_of(operands_[2]), parts_[0] == "max"));
        }
        if (has("wide")) {
            const Type wide{type.kind, 2 * type.bits};
            return assign(operands_[0], wide,
                          fmt::format("(ulong){} * (ulong){} + {}", source(0, type), source(1, type),
                                      parts_[0] == "mad" ? source(2, wide) : "0"));
        }
        const auto &table = formulas(type.kind == 'f');
        auto formula = table.find(parts_[0] + "." + parts_[1]);
        formula = formula != table.end() ? formula : table.find(parts_[0]);
        if (formula == table.end() || has("sat") || has("cc") || has("clamp") || has("shiftamt") ||
            has("rz") || has("rm") || has("rp")) {
            refuse();
        }
        fmt::dynamic_format_arg_store<fmt::format_context> arguments;
        for (std::size_t i = 0; i < 3; ++i) {
            arguments.push_back(source(i, type));
        }
        for (std::size_t i = 0; i < 3; ++i) {
            arguments.push_back(fmt::arg(fmt::format("u{}", i).c_str(),
                                         (type.bits < 32 ? "(uint)" : "") + source(i, type.as('u'))));
            arguments.push_back(fmt::arg(fmt::format("w{}", i).c_str(), source(i, {'u', 32})));
        }
        arguments.push_back(fmt::arg("n", type.bits));
        arguments.push_back(fmt::arg("p", bits_of(operands_.back())));
        arguments.push_back(fmt::arg("type", type.name()));
        return assign(operands_[0], type,
                      "(" + fmt::vformat(formula->second, arguments) + (has("pred") ? ") & 1" : ")"));
    }

    [[nodiscard]] std::string comparison() const {
        static const std::map<std::string, const char *> tests{{"eq", "{0} == {1}"},
                                                               {"ne", "{0} < {1} || {0} > {1}"},
                                                               {"lt", "{0} < {1}"},
                                                               {"le", "{0} <= {1}"},
                                                               {"gt", "{0} > {1}"},
                                                               {"ge", "{0} >= {1}"},
                                                               {"neu", "{0} != {1}"},
                                                               {"equ", "!({0} < {1} || {0} > {1})"},
                                                               {"ltu", "!({0} >= {1})"},
                                                               {"leu", "!({0} > {1})"},
                                                               {"gtu", "!({0} <= {1})"},
                                                               {"geu", "!({0} < {1})"},
                                                               {"nan", "{0} != {0} || {1} != {1}"},
                                                               {"num", "{0} == {0} && {1} == {1}"}};
        if (!tests.contains(parts_[1]) || operands_.size() != 3) {
            refuse();
        }
        return assign(
            operands_[0], {'u', 8},
            fmt::format(fmt::runtime(tests.at(parts_[1])), source(0, types_[0]), source(1, types_[0])));
    }

    [[nodiscard]] std::string conversion() const {
        static const std::map<std::string, const char *> roundings{
            {"rni", "rint"}, {"rzi", "trunc"}, {"rmi", "floor"}, {"rpi", "ceil"}};
        const auto [to, from] = std::pair{types_[0], types_[1]};
        std::string value = source(0, from);
        if (roundings.contains(parts_[1])) {
            value = fmt::format("{}({})", roundings.at(parts_[1]), value);
        } else if (!Type::names_one(parts_[1]) && parts_[1] != "rn") {
            refuse();
        }
        return assign(operands_[0], to,
                      from.kind == 'f' && to.kind != 'f' ? fmt::format("convert_{}_sat({})", to.name(), value)
                                                         : value);
    }

    /// Between one register and a list of its parts.
    [[nodiscard]] std::string packing() const {
        const bool unpacks = text_.find('{') < text_.find(',');
        const Type part{'u', types_[0].bits / static_cast<int>(operands_.size() - 1)};
        std::string code = unpacks ? "" : bits_of(operands_[0]) + " = 0;";
        for (std::size_t i = 0; i + 1 < operands_.size(); ++i) {
            if (!unpacks) {
                code += fmt::format("{} |= (ulong){} << {};", bits_of(operands_[0]), source(i, part),
                                    i * part.bits);
            } else if (operands_[i] != "_") {
                code += assign(operands_[i], part,
                               fmt::format("{} >> {}", bits_of(operands_.back()), i * part.bits));
            }
        }
        return code;
    }

    [[nodiscard]] std::string access() const {
        const Type type = types_[0];
        Words values = operands_;
        const auto place =
            parts_[0] == "ld" ? values.end() - 1 : values.begin() + (parts_[0] == "atom" ? 1 : 0);
        const Words address = split(*place, "+");
        values.erase(place);
        if (has("param")) {
            return assign(values[0], type,
                          value_of("arguments[" + address[0].substr(address[0].rfind('_') + 1) + "]", type));
        }
        if (!has("global") && !has("shared")) {
            refuse();
        }
        const bool is_atomic = parts_[0] == "atom" || parts_[0] == "red";
        const std::string checked = fmt::format("checks, {} + {}, {}", bits_of(address[0]),
                                                bits_of(address.size() > 1 ? address[1] : "0"),
                                                type.bits / 8 * (is_atomic ? 1 : values.size()));
        std::string code = fmt::format("{0} {1} *p = ({0} {1} *)({2});",
                                       has("shared") ? "__local" : "volatile __global", type.name(),
                                       has("shared") ? "shared + at_shared(" + checked + ", shared_bytes)"
                                                     : "at_global(" + checked + ")");
        if (is_atomic) {
            const std::string last = value_of(values.back(), type);
            if (!has("cas") && !has("add")) {
                refuse();
            }
            const std::string call =
                has("cas") ? fmt::format("atomic_cmpxchg(p, {}, {})", value_of(values[1], type), last)
                           : fmt::format("atomic_add(p, {})", last);
            return code + (parts_[0] == "atom" ? assign(values[0], type, call) : call + ";");
        }
        for (std::size_t i = 0; i < values.size(); ++i) {
            code += parts_[0] == "ld" ? assign(values[i], type, fmt::format("p[{}]", i))
                                      : fmt::format("p[{}] = {};", i, value_of(values[i], type));
        }
        return code;
    }

    std::string text_;
    Words operands_, parts_;
    std::vector<Type> types_;
};

std::string declaration(const std::string &text) {
    const Words words = split(text, " \t\n,<>");
    const bool numbered = text.find('<') != std::string::npos;
    Words names;
    for (int i = 0; numbered && i < std::stoi(words[3]); ++i) {
        names.push_back(bits_of(words[2]) + std::to_string(i));
    }
    std::transform(words.begin() + 2, numbered ? words.begin() + 2 : words.end(), std::back_inserter(names),
                   bits_of);
    return fmt::format("{} {};", Type::of(words[1].substr(1)).as('u').name(), fmt::join(names, ","));
}

/// What lies between two semicolons: braces and labels, and then an instruction or a directive.
std::string statement(std::string text) {
    std::string code;
    for (boost::trim(text); text.starts_with('{') || text.starts_with('}') || text.starts_with('$');
         boost::trim(text)) {
        const std::size_t length = text[0] == '$' ? text.find(':') + 1 : 1;
        code += text[0] == '$' ? text.substr(1, length - 1) + ";" : text.substr(0, 1);
        text.erase(0, length);
    }
    if (text.empty() || text.starts_with(".pragma")) {
        return code;
    }
    if (text.starts_with(".reg")) {
        return code + declaration(text);
    }
    if (text[0] == '@') {
        const std::size_t end = text.find_first_of(" \t");
        code += "if (" + bits_of(text.substr(1, end - 1)) + ")";
        text.erase(0, end);
    }
    return code + "{" + Instruction(text).code() + "}";
}

} // namespace

Translation translate(const std::string &ptx, const std::string &kernel) {
    const std::size_t entry = ptx.find(".entry " + kernel + "(");
    if (entry == std::string::npos) {
        throw std::runtime_error("there is no kernel " + kernel);
    }
    std::string text;
    for (const std::string &line : split(ptx.substr(entry, ptx.find(".visible", entry) - entry), "\n")) {
        text += line.substr(0, line.find("//")) + "\n";
    }
    const std::size_t first = text.find('{');
    Translation result;
    for (const std::string &word : split(text.substr(0, first), " \t\n.")) {
        if (Type::names_one(word)) {
            result.argument_bytes.push_back(Type::of(word).bits / 8);
        }
    }
    result.source = "__kernel void entry(__global const ulong *arguments, __global ulong *checks, "
                    "__local char *shared, uint shared_bytes) {\n";
    for (const std::string &part : split(text.substr(first + 1, text.rfind('}') - first - 1), ";")) {
        result.source += statement(part) + "\n";
    }
    result.source += "done:;\n}\n";
    return result;
}

} // namespace tilewright::stand_in
