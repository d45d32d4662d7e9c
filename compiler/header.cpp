#include "compiler/header.h"

#include "compiler/embedded.h"
#include "compiler/formats.h"
#include "compiler/text/source.h"
#include "generators/error.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/lib-names.h>
#include <regex>

namespace tilewright {
namespace {

constexpr const char *header_template = R"(/*
 * {name}: an image pipeline compiled by Tilewright {version}.
 *
{source}
 *
 * Link with: cc main.c lib{name}.a -lpthread -lm -ldl
 * The functions may be called from several threads at once, and after fork().
 */
#ifndef TILEWRIGHT_LIBRARY_{name}
#define TILEWRIGHT_LIBRARY_{name}

{abi}
#ifdef __cplusplus
extern "C" {{
#endif

{declarations}
#ifdef __cplusplus
}}
#endif

#endif
)";

constexpr const char *declarations_template = R"(/**
 * {summary}
 *
 * An output may be any rectangle of the result, and an input any window that covers what
 * {name}_window gives for it. An output may share memory with an input.
 *
 * @param context Threads, target and working memory, and the place for an error message. May be NULL.
{parameters}
 * @return TW_OK, or why it failed. Arguments are checked before anything is written.
 */
tw_status {name}({run});

/**
 * Sets each output to a packed view of the whole result, whose `data` is then yours to set.
 * Only the inputs' types, channels and sizes are read.
 */
tw_status {name}_shape({shape});

/**
 * Sets x, y, width and height of each input to the window that the outputs' rectangles need, and its
 * image_width and image_height to the whole image's. No `data` is read or changed.
 */
tw_status {name}_window({window});
)";

/// The words of C and C++, and the lower-case macros of their standard headers.
bool is_reserved(const std::string &word) {
    static const std::string words =
        " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char16_t "
        "char32_t char8_t"
        " class co_await co_return co_yield compl complex concept const const_cast consteval constexpr "
        "constinit"
        " continue decltype default delete do double dynamic_cast else enum errno explicit export extern "
        "false float"
        " for friend goto if imaginary inline int linux long main mutable namespace new noexcept noreturn "
        "not not_eq"
        " nullptr operator or or_eq private protected public register reinterpret_cast requires restrict "
        "return short"
        " signed sizeof static static_assert static_cast std stderr stdin stdout struct switch template this"
        " thread_local throw true try typedef typeid typename typeof union unix unsigned using virtual void "
        "volatile"
        " while xor xor_eq ";
    return words.find(" " + word + " ") != std::string::npos || word.ends_with("_t") ||
           word.starts_with('_') || text::lower_case(word).starts_with("tw_");
}

/// Text for a block comment, which it can then neither end nor nest in.
std::string commented(const std::string &text) {
    std::string lines = " *     ";
    for (const char character :
         Halide::Internal::replace_all(text, "\r\n", "\n").substr(0, text.find_last_not_of(" \r\n") + 1)) {
        if (character == '\n' || character == '\r') {
            lines += "\n *     ";
            continue;
        }
        const std::string pair{lines.back(), character};
        lines += pair == "*/" || pair == "/*" || pair == "??" ? " " : "";
        lines += character >= ' ' && character <= '~' && character != '\\' ? character : ' ';
    }
    return lines;
}

/// Each format that the image has in some variant, and no narrower one that it covers.
template <typename Formats>
std::string formats_in(const std::vector<Algorithm> &variants, Formats format_in) {
    std::set<Format> formats;
    std::ranges::transform(variants, std::inserter(formats, formats.end()), format_in);
    std::vector<std::string> words;
    for (const Format &format : formats) {
        if (format.channels == 0 || !formats.contains({format.type, 0})) {
            words.push_back(describe(format));
        }
    }
    return fmt::format("{}.", fmt::join(words, ",\n *        or "));
}

Format format_of(Type type, int dimensions, int channels) {
    return {.type = sample_type(type).value_or(TW_NO_TYPE), .channels = dimensions < 3 ? 1 : channels};
}

const char *c_type(Type type) {
    if (type.is_float()) {
        return type.bits() == 32 ? "float" : "double";
    }
    return type.is_uint() ? "uint32_t" : "int32_t";
}

} // namespace

void check_library_name(const std::string &name) {
    if (!std::regex_match(name.substr(0, text::max_name_length + 1), std::regex("[A-Za-z]\\w*")) ||
        name.size() > text::max_name_length) {
        throw UsageError(
            fmt::format("`{}` cannot name a C function; use up to {} letters, digits and _, with a letter "
                        "first",
                        name, text::max_name_length));
    }
    // The maths library brings the C library with it.
    const std::unique_ptr<void, int (*)(void *)> system(dlopen(LIBM_SO, RTLD_LAZY), dlclose);
    if (is_reserved(name) || dlsym(system.get(), name.c_str()) != nullptr) {
        throw UsageError(
            fmt::format("the name {0} is taken by C, C++ or the runtime; try my_{0}_filter", name));
    }
}

std::string c_declarations(const std::string &name, const std::vector<Algorithm> &variants,
                           const std::string &summary) {
    const Algorithm &algorithm = variants.back();
    std::set<std::string> taken{"context"};
    std::vector<std::string> documentation;
    const auto declare = [&](std::string identifier, const std::string &help) {
        identifier = is_reserved(identifier) ? "the_" + identifier + "_" : identifier;
        while (!taken.insert(identifier).second) {
            identifier += '_';
        }
        documentation.push_back(fmt::format(" * @param {} {}", identifier, help));
        return identifier;
    };
    std::string inputs;
    std::string scalars;
    std::string outputs;
    for (std::size_t i = 0; i < algorithm.inputs.size(); ++i) {
        const std::string formats = formats_in(variants, [&](const Algorithm &variant) {
            const auto &[buffer, channels] = variant.inputs[i];
            return format_of(buffer.type(), buffer.dimensions(), channels);
        });
        inputs += ", {0}tw_view *" + declare(algorithm.inputs[i].buffer.name(), "Input: " + formats);
    }
    for (const Algorithm::Scalar &scalar : algorithm.scalars) {
        const char *numbering = scalar.choices.empty() ? "" : " The words are numbered from 0.";
        scalars +=
            fmt::format(", {} {}", c_type(scalar.c_type), declare(scalar.name, scalar.help + numbering));
    }
    for (std::size_t i = 0; i < algorithm.outputs.size(); ++i) {
        const std::string formats = formats_in(variants, [&](const Algorithm &variant) {
            const Func &func = variant.outputs[i].image.func;
            return format_of(func.types()[0], func.dimensions(), variant.outputs[i].fixed_channels());
        });
        outputs += ", {1}tw_view *" + declare(algorithm.outputs[i].name, "Output: " + formats);
    }
    const auto signature = [&](const char *input, const char *output) {
        return fmt::format(fmt::runtime("tw_context *context" + inputs + scalars + outputs), input, output);
    };
    using fmt::arg;
    return fmt::format(fmt::runtime(declarations_template), arg("name", name), arg("summary", summary),
                       arg("parameters", fmt::to_string(fmt::join(documentation, "\n"))),
                       arg("run", signature("const ", "const ")), arg("shape", signature("const ", "")),
                       arg("window", signature("", "const ")));
}

std::string c_header(const std::string &name, const std::vector<Algorithm> &variants,
                     const std::string &source, bool with_spu) {
    std::string abi(embedded::abi_header());
    if (with_spu) {
        abi += fmt::format("\n{}\n{}", embedded::spu_launch_header(),
                           std::regex_replace(std::string(embedded::spu_machine_header()),
                                              std::regex("#include \".*\n\n"), ""));
    }
    using fmt::arg;
    return fmt::format(fmt::runtime(header_template), arg("name", name), arg("version", TILEWRIGHT_VERSION),
                       arg("source", commented(source)), arg("abi", abi),
                       arg("declarations", c_declarations(name, variants, "Runs the pipeline.")));
}

} // namespace tilewright
