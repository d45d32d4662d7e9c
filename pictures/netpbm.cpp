#include "pictures/netpbm.h"

#include "generators/error.h"
#include "runtime/program.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <ostream>

namespace tilewright {
namespace {

constexpr std::string_view blanks = " \t\r\n";

void skip_blanks(std::string_view &rest) {
    while (!rest.empty() && (rest[0] == '#' || blanks.find(rest[0]) != std::string_view::npos)) {
        rest.remove_prefix(rest[0] == '#' ? std::min(rest.find('\n'), rest.size()) : 1);
    }
}

template <typename T>
T next_number(std::string_view &rest, T low, T high, std::size_t digits = std::string_view::npos) {
    skip_blanks(rest);
    T value{};
    const std::string_view text = rest.substr(0, digits);
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || !(value >= low && value <= high)) {
        throw Error(fmt::format("a number from {} to {} is missing", low, high));
    }
    rest.remove_prefix(stop - rest.data());
    return value;
}

std::size_t row_bytes(const tw_view &view) {
    return std::size_t{1} * view.width * view.channels * tw_type_size(view.type);
}

/// Copies one row between a file and memory, turning each sample round if the file is big-endian.
void copy_row(const tw_view &view, const char *from, char *to, bool big_endian) {
    const std::size_t flip = big_endian ? tw_type_size(view.type) - 1 : 0;
    for (std::size_t i = 0, count = row_bytes(view); i < count; ++i) {
        to[i] = from[i ^ flip];
    }
}

/// PFM starts with the bottom row.
char *row_in_file_order(const tw_view &view, int number) {
    return static_cast<char *>(view.data) +
           (row_bytes(view) * (view.type == TW_F32 ? view.height - 1 - number : number));
}

void read_text_row(const tw_view &view, std::string_view &rest, char *row, int maximum, bool bits) {
    for (std::size_t i = 0; i < std::size_t{1} * view.width * view.channels; ++i) {
        const int value = next_number(rest, 0, maximum, bits ? 1 : std::string_view::npos);
        const int sample = bits ? 255 * (1 - value) : value;
        std::copy_n(reinterpret_cast<const char *>(&sample), tw_type_size(view.type),
                    row + (i * tw_type_size(view.type)));
    }
}

} // namespace

std::optional<Picture> decode_netpbm(std::string_view bytes) {
    const auto is = [&](std::string_view kinds) { return kinds.find(bytes[1]) != std::string_view::npos; };
    if (bytes.size() < 3 || bytes[0] != 'P' || !is("123456fF") ||
        blanks.find(bytes[2]) == std::string_view::npos) {
        return std::nullopt;
    }
    std::string_view rest = bytes.substr(2);
    tw_view view = tw_image(nullptr, TW_F32, 0, 0, is("36F") ? 3 : 1);
    view.width = next_number(rest, 1, runtime::max_extent);
    view.height = next_number(rest, 1, runtime::max_extent);
    bool big_endian = true;
    int maximum = 1;
    if (is("fF")) {
        big_endian = next_number(rest, -1e38, 1e38) > 0;
    } else {
        maximum = is("14") ? 1 : next_number(rest, 1, 65535);
        view.type = maximum > 255 ? TW_U16 : TW_U8;
    }
    std::size_t stored = is("4") ? (view.width + 7) / 8 : row_bytes(view);
    stored = is("123") ? view.width : stored;
    if (rest.size() <= stored * view.height) {
        throw Error(fmt::format("it has too few samples for {}x{} pixels", view.width, view.height));
    }
    // One blank ends the header. A program on Windows may have written it as two bytes.
    rest.remove_prefix(rest.starts_with("\r\n") && rest.size() > (stored * view.height) + 1 ? 2 : 1);

    Picture picture = Picture::allocate(view);
    for (int y = 0; y < view.height; ++y) {
        char *row = row_in_file_order(picture.view, y);
        if (is("123")) {
            read_text_row(view, rest, row, maximum, is("1"));
        } else if (is("4")) {
            for (int x = 0; x < view.width; ++x) {
                row[x] = static_cast<char>(((rest[(y * stored) + (x / 8)] >> (7 - (x % 8))) & 1) - 1);
            }
        } else {
            copy_row(view, rest.data() + (y * stored), row, big_endian);
        }
    }
    return picture;
}

void write_netpbm(const tw_view &view, std::ostream &stream) {
    const bool real = view.type == TW_F32;
    stream << fmt::format("P{}\n{} {}\n{}\n", (real ? "fF" : "56")[view.channels / 3], view.width,
                          view.height, real ? -1 : (1 << (8 * tw_type_size(view.type))) - 1);
    std::string row(row_bytes(view), '\0');
    for (int y = 0; y < view.height; ++y) {
        copy_row(view, row_in_file_order(view, y), row.data(), !real);
        stream << row;
    }
}

} // namespace tilewright
