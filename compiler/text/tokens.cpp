#include "compiler/text/tokens.h"

#include "generators/error.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fmt/format.h>

namespace tilewright::text {
namespace {

using enum Token::Kind;

constexpr std::string_view digits = "0123456789";
constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
/// Longer ones first.
constexpr std::array<std::string_view, 22> symbols{"<=", ">=", "==", "!=", "&&", "||", "<", ">",
                                                   "=",  "!",  "|",  "+",  "-",  "*",  "/", "%",
                                                   "(",  ")",  "[",  "]",  ",",  ";"};
constexpr std::array<std::string_view, 4> spaces{" ", "\t", "\xC2\xA0", "\xEF\xBB\xBF"};

class Tokeniser {
public:
    explicit Tokeniser(const Source &source) : source_(source), rest_(source.text) {}

    std::vector<Token> run() {
        while (!rest_.empty()) {
            rest_.remove_prefix(next());
        }
        add(end, "");
        return std::move(tokens_);
    }

private:
    [[nodiscard]] std::size_t at() const { return source_.text.size() - rest_.size(); }

    void add(Token::Kind kind, std::string_view word, double number = 0) {
        tokens_.push_back(
            {.kind = kind, .at = at(), .word = lower_case(std::string(word)), .number = number});
    }

    /// Reads one token or gap, and gives its length.
    std::size_t next() {
        const char first = rest_[0];
        for (const std::string_view space : spaces) {
            if (rest_.starts_with(space)) {
                return space.size();
            }
        }
        if (first == '#') {
            return std::min(rest_.find_first_of("\r\n"), rest_.size());
        }
        if (first == '\n' || first == '\r') {
            if (depth_ == 0 && !tokens_.empty() && tokens_.back().kind != end_of_statement &&
                (tokens_.back().kind != symbol || tokens_.back().word == ")" || tokens_.back().word == "]")) {
                add(end_of_statement, "\n");
            }
            return 1;
        }
        if (digits.find(first) != std::string_view::npos || first == '.') {
            return read_number();
        }
        if (first == '$') {
            return 1 + read_name(parameter, rest_.substr(1));
        }
        if (first == '"' || first == '\'') {
            // A quoted word, as Python users write it.
            const std::size_t length = read_name(name, rest_.substr(1));
            if (!rest_.substr(1 + length).starts_with(first)) {
                source_.fail(at(), "only a single word may stand in quotes, as in border=\"wrap\"");
            }
            return length + 2;
        }
        return name_characters.find(first) != std::string_view::npos ? read_name(name, rest_) : read_symbol();
    }

    std::size_t read_number() {
        double number = 0;
        const auto [stop, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
        const std::string_view word = rest_.substr(0, stop - rest_.data());
        if (error != std::errc()) {
            source_.fail(at(), "this is not a number that can be stored; write one such as 5, 0.25 or 1e-3");
        }
        add(word.find_first_not_of(digits) == std::string_view::npos ? whole_number : real_number, word,
            number);
        return word.size();
    }

    std::size_t read_name(Token::Kind kind, std::string_view from) {
        const std::string_view word = from.substr(0, from.find_first_not_of(name_characters));
        if (word.empty() || digits.find(word[0]) != std::string_view::npos) {
            source_.fail(at(), fmt::format("a name must follow {}, and start with a letter", rest_[0]));
        }
        if (word.size() > max_name_length) {
            source_.fail(at(), fmt::format("this name has {} characters; shorten it to {}", word.size(),
                                           max_name_length));
        }
        add(kind, word);
        return word.size();
    }

    std::size_t read_symbol() {
        const auto *found = std::ranges::find_if(symbols, [&](auto word) { return rest_.starts_with(word); });
        if (found == symbols.end()) {
            if (rest_[0] == '&' || rest_[0] == '^') {
                source_.fail(at(), rest_[0] == '&' ? "write && for `and`" : "write pow(a, b) for a power");
            }
            source_.fail(at(), "this character has no meaning here; remove it, or start a comment with #");
        }
        const std::string_view word = *found;
        depth_ += static_cast<int>(word == "(" || word == "[") - static_cast<int>(word == ")" || word == "]");
        if (word == "|" && !tokens_.empty() && tokens_.back().word == "\n") {
            tokens_.pop_back();
        }
        add(word == ";" ? end_of_statement : symbol, word);
        return word.size();
    }

    const Source &source_;
    std::string_view rest_;
    std::vector<Token> tokens_;
    int depth_ = 0;
};

} // namespace

std::vector<Token> tokenise(const Source &source) {
    if (source.text.size() > max_bytes) {
        throw UsageError(
            fmt::format("{} is longer than the limit of {} bytes; split it into several pipelines",
                        source.origin, max_bytes));
    }
    return Tokeniser(source).run();
}

} // namespace tilewright::text
