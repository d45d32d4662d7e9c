#include "pictures/netpbm.h"

#include "generators/error.h"
#include "runtime/program.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <fmt/format.h>
#include <fstream>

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

/// Copies one row between a file and memory, turning each sample round if the file is big-endian.
void copy_row(const tw_view &view, const char *from, char *to, bool big_endian) {
    const std::int64_t flip = big_endian ? tw_type_size(view.type) - 1 : 0;
    const std::int64_t count = row_bytes(view);
    if (flip == 0) {
        std::copy_n(from, count, to);
        return;
    }
    for (std::int64_t i = 0; i < count; ++i) {
        to[i] = from[i ^ flip];
    }
}

/// PFM starts with the bottom row.
std::int64_t place_in_file(const tw_view &view, int y) {
    return view.type == TW_F32 ? view.height - 1 - y : y;
}

void read_text_row(const tw_view &view, std::string_view &rest, char *row, int maximum, bool bits) {
    for (std::size_t i = 0; i < std::size_t{1} * view.width * view.channels; ++i) {
        const int value = next_number(rest, 0, maximum, bits ? 1 : std::string_view::npos);
        const int sample = bits ? 255 * (1 - value) : value;
        std::copy_n(reinterpret_cast<const char *>(&sample), tw_type_size(view.type),
                    row + (i * tw_type_size(view.type)));
    }
}

class Reader : public PictureReader {
public:
    explicit Reader(std::string_view bytes) : kind_(bytes[1]), samples_(bytes.substr(2)) {
        shape = tw_image(nullptr, TW_F32, 0, 0, is("36F") ? 3 : 1);
        shape.width = next_number(samples_, 1, runtime::max_extent);
        shape.height = next_number(samples_, 1, runtime::max_extent);
        if (is("fF")) {
            big_endian_ = next_number(samples_, -1e38, 1e38) > 0;
        } else {
            maximum_ = is("14") ? 1 : next_number(samples_, 1, 65535);
            shape.type = maximum_ > 255 ? TW_U16 : TW_U8;
        }
        stored_ = is("4") ? (shape.width + 7) / 8 : row_bytes(shape);
        const std::int64_t least = (is("123") ? shape.width : stored_) * shape.height;
        if (std::ssize(samples_) <= least) {
            throw Error(fmt::format("it has too few samples for {}x{} pixels", shape.width, shape.height));
        }
        // One blank ends the header. A program on Windows may have written it as two bytes.
        samples_.remove_prefix(samples_.starts_with("\r\n") && std::ssize(samples_) > least + 1 ? 2 : 1);
    }

    void read(int first, int last, char *memory) override {
        for (int y = first; y < last; ++y, memory += row_bytes(shape)) {
            if (is("123")) {
                read_text(y, memory);
                continue;
            }
            const char *row = samples_.data() + (place_in_file(shape, y) * stored_);
            if (!is("4")) {
                copy_row(shape, row, memory, big_endian_);
                continue;
            }
            for (int x = 0; x < shape.width; ++x) {
                memory[x] = static_cast<char>(((row[x / 8] >> (7 - (x % 8))) & 1) - 1);
            }
        }
    }

private:
    [[nodiscard]] bool is(std::string_view kinds) const {
        return kinds.find(kind_) != std::string_view::npos;
    }

    void read_text(int y, char *row) {
        if (y < next_row_) {
            text_ = samples_;
            next_row_ = 0;
        }
        for (; next_row_ <= y; ++next_row_) {
            read_text_row(shape, text_, row, maximum_, is("1"));
        }
    }

    char kind_;
    std::string_view samples_, text_;
    bool big_endian_ = true;
    int maximum_ = 1;
    std::int64_t stored_;    ///< The bytes of a binary row.
    int next_row_ = INT_MAX; ///< That `text_` starts with.
};

class Writer : public PictureWriter {
public:
    Writer(const tw_view &shape, const std::filesystem::path &file)
        : shape_(shape), stream_(file, std::ios::binary) {
        const bool real = shape.type == TW_F32;
        stream_ << fmt::format("P{}\n{} {}\n{}\n", (real ? "fF" : "56")[shape.channels / 3], shape.width,
                               shape.height, real ? -1 : (1 << (8 * tw_type_size(shape.type))) - 1);
        start_ = stream_.tellp();
    }

    void write(int first, int last, const char *memory) override {
        const std::int64_t top = std::min(place_in_file(shape_, first), place_in_file(shape_, last - 1));
        std::string row(row_bytes(shape_), '\0');
        stream_.seekp(start_ + (top * std::ssize(row)));
        for (int place = top; place < top + last - first; ++place) {
            copy_row(shape_, memory + ((place_in_file(shape_, place) - first) * std::ssize(row)), row.data(),
                     shape_.type != TW_F32);
            stream_ << row;
        }
        if (last == shape_.height) {
            stream_.close();
        }
        if (!stream_) {
            throw Error(std::generic_category().message(errno));
        }
    }

private:
    tw_view shape_;
    std::ofstream stream_;
    std::int64_t start_;
};

} // namespace

std::unique_ptr<PictureReader> open_netpbm(std::string_view bytes) {
    const bool is_netpbm = bytes.size() >= 3 && bytes[0] == 'P' &&
                           std::string_view("123456fF").find(bytes[1]) != std::string_view::npos &&
                           blanks.find(bytes[2]) != std::string_view::npos;
    return is_netpbm ? std::make_unique<Reader>(bytes) : nullptr;
}

std::unique_ptr<PictureWriter> create_netpbm(const tw_view &shape, const std::filesystem::path &file) {
    return std::make_unique<Writer>(shape, file);
}

} // namespace tilewright
