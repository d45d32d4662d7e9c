#include "compiler/text/syntax.h"
#include "compiler/text/tokens.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace tilewright::text {
namespace {

/// How tightly a binary sign binds, or 0 if it is none.
int precedence(const Token &token) {
    constexpr std::array<std::string_view, 5> levels{" || ", " && ", " < <= > >= == != ", " + - ", " * / % "};
    for (std::size_t i = 0; i < levels.size() && token.kind == Token::Kind::symbol; ++i) {
        if (levels[i].find(" " + token.word + " ") != std::string_view::npos) {
            return static_cast<int>(i) + 1;
        }
    }
    return 0;
}

constexpr int comparison = 3;

class Parser {
public:
    explicit Parser(const Source &source) : source_(source), tokens_(tokenise(source)) {}

    std::vector<Node> statements() {
        std::vector<Node> all;
        while (peek().kind != Token::Kind::end) {
            if (peek().kind == Token::Kind::end_of_statement) {
                ++next_;
                continue;
            }
            count_operation();
            all.push_back(labelled());
            if (peek().kind != Token::Kind::end_of_statement && peek().kind != Token::Kind::end) {
                unexpected(is(")") ? "it has no ( before it" : "join stages with |, or start a new line");
            }
        }
        if (all.empty()) {
            source_.fail(0, "the pipeline is empty; write one such as gray | gaussian(size=5)");
        }
        return all;
    }

private:
    [[nodiscard]] const Token &peek(std::size_t ahead = 0) const {
        return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
    }
    [[nodiscard]] bool is(std::string_view symbol, std::size_t ahead = 0) const {
        return peek(ahead).kind == Token::Kind::symbol && peek(ahead).word == symbol;
    }
    bool accept(std::string_view symbol) {
        const bool found = is(symbol);
        next_ += found ? 1 : 0;
        return found;
    }

    Node take(Node::Kind kind) {
        const Token &token = tokens_[next_++];
        Node node;
        node.kind = kind;
        node.at = token.at;
        node.word = token.word;
        node.number = token.number;
        return node;
    }

    [[noreturn]] void unexpected(const std::string &advice) const {
        const bool at_end = peek().kind == Token::Kind::end || peek().word == "\n";
        source_.fail(peek().at,
                     fmt::format("unexpected {}; {}", at_end ? "end" : "`" + peek().word + "`", advice));
    }

    void count_operation() {
        if (++operations_ > max_operations) {
            source_.fail(peek().at,
                         fmt::format("the pipeline has more than the limit of {} operations; split it into "
                                     "several pipelines",
                                     max_operations));
        }
    }

    Node labelled() {
        if (peek().kind != Token::Kind::name || !is("=", 1)) {
            return chain();
        }
        const Token &label = peek();
        next_ += 2;
        Node value = chain();
        value.label = label.word;
        value.label_at = label.at;
        return value;
    }

    Node chain() {
        Node left = binary(1);
        while (is("|")) {
            Node pipe = take(Node::Kind::pipe);
            if (peek().kind != Token::Kind::name) {
                unexpected("an operator must follow |, as in gray | gaussian(size=5)");
            }
            count_operation();
            pipe.operands.push_back(std::move(left));
            pipe.operands.push_back(named());
            left = std::move(pipe);
            if (precedence(peek()) != 0) {
                unexpected("put the chain in parentheses to compute with it, as in (input | gray) * 2");
            }
        }
        return left;
    }

    Node binary(int lowest) {
        Node left = unary();
        for (int level = precedence(peek()); level >= lowest; level = precedence(peek())) {
            count_operation();
            Node sign = take(Node::Kind::sign);
            sign.operands.push_back(std::move(left));
            sign.operands.push_back(binary(level + 1));
            left = std::move(sign);
            if (level == comparison && precedence(peek()) == comparison) {
                unexpected("join comparisons with &&, as in 10 < input && input < 20");
            }
        }
        return left;
    }

    Node unary() {
        if (++depth_ > max_nesting + 1) {
            source_.fail(peek().at,
                         fmt::format("this is nested deeper than the limit of {}; give its inner parts "
                                     "names",
                                     max_nesting));
        }
        accept("+");
        Node node;
        if (is("-") || is("!")) {
            node = take(Node::Kind::sign);
            node.operands.push_back(unary());
        } else {
            node = primary();
        }
        --depth_;
        return node;
    }

    Node primary() {
        switch (peek().kind) {
        case Token::Kind::whole_number:
            return take(Node::Kind::whole_number);
        case Token::Kind::real_number:
            return take(Node::Kind::real_number);
        case Token::Kind::parameter:
            return take(Node::Kind::parameter);
        case Token::Kind::name:
            if (is("(", 1)) {
                count_operation();
            }
            return named();
        default:
            break;
        }
        if (is("[")) {
            Node list = take(Node::Kind::list);
            list.operands = sequence("]");
            return list;
        }
        if (!accept("(")) {
            const bool lost = next_ > 0 && tokens_[next_ - 1].word == "=";
            unexpected(
                lost ? "a value must follow =. If you wrote $NAME, put the pipeline in single quotes, or the "
                       "shell removes it"
                     : "a number, a name or ( belongs here");
        }
        Node inner = chain();
        if (!accept(")")) {
            unexpected("add the missing )");
        }
        return inner;
    }

    Node named() {
        Node node = take(Node::Kind::name);
        if (accept("(")) {
            node.kind = Node::Kind::call;
            node.operands = sequence(")");
        }
        return node;
    }

    std::vector<Node> sequence(std::string_view close) {
        std::vector<Node> items;
        while (!accept(close)) {
            items.push_back(labelled());
            if (!accept(",") && !is(close)) {
                unexpected(fmt::format("add a comma or the missing {}", close));
            }
        }
        return items;
    }

    const Source &source_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    int depth_ = 0;
    int operations_ = 0;
};

} // namespace

Script parse(Source source) {
    std::vector<Node> statements = Parser(source).statements();
    return {std::move(source), std::move(statements)};
}

} // namespace tilewright::text
