#include "streaming/seams.h"

#include "runtime/call.h"
#include "runtime/cpu.h"
#include "runtime/hooks.h"

#include <algorithm>
#include <new>
#include <numeric>

namespace tilewright {
namespace {

using Word = std::uint64_t;
constexpr int word_bits = 64;

/// A tile's bits, counted from its own corner.
struct Plane {
    Word *words;
    std::int64_t pitch;

    explicit Plane(const tw_view &view) : words(static_cast<Word *>(view.data)), pitch(view.width) {}

    [[nodiscard]] Word &word(int x, int y) const { return words[(y * pitch) + (x / word_bits)]; }
    [[nodiscard]] bool has(int x, int y) const { return ((word(x, y) >> (x % word_bits)) & 1) != 0; }
    void flip(int x, int y) const { word(x, y) ^= Word{1} << (x % word_bits); }
};

void grow(const tw_view &strong, const tw_view &weak, int threads) {
    const auto buffer = [&](void *data, std::int64_t width) {
        return runtime::Buffer{.data = data, .extent = {width, strong.height, 1}, .stride = {1, width, 0}};
    };
    const runtime::Buffer seeds = buffer(strong.data, strong.width);
    const runtime::Buffer bounds = buffer(weak.data, strong.width);
    const runtime::Buffer edges = buffer(strong.data, strong.width * std::int64_t{sizeof(Word)});
    tw_context context{.threads = threads};
    runtime::Call call(context, "canny");
    call.target = runtime::best_instruction_set();
    if (runtime::tw_rt2_hysteresis(&call, &seeds, &bounds, &edges) != TW_OK) {
        throw std::bad_alloc();
    }
}

/// Marks in `seen` the weak pixels that a start leads to.
class Flood {
public:
    Flood(const tw_view &weak, Plane seen)
        : weak_(weak), seen_(seen), width_(weak.width * word_bits), height_(weak.height) {}

    /// Visits each that is new, and tells whether there was any.
    template <typename Visit>
    bool from(int start_x, int start_y, const Visit &visit) {
        reach(start_x, start_y);
        const bool is_new = !stack_.empty();
        while (!stack_.empty()) {
            const auto [x, y] = stack_.back();
            stack_.pop_back();
            visit(x, y);
            for (int row = std::max(y - 1, 0); row <= std::min(y + 1, height_ - 1); ++row) {
                for (int column = std::max(x - 1, 0); column <= std::min(x + 1, width_ - 1); ++column) {
                    reach(column, row);
                }
            }
        }
        return is_new;
    }

private:
    void reach(int x, int y) {
        if (weak_.has(x, y) && !seen_.has(x, y)) {
            seen_.flip(x, y);
            stack_.emplace_back(x, y);
        }
    }

    Plane weak_, seen_;
    int width_, height_;
    std::vector<std::pair<int, int>> stack_;
};

Contacts rim_of(const tw_view &tile, const tw_view &weak) {
    const int width = tile.width * word_bits;
    const auto is_beside_another = [&](int x, int y) {
        return (x == 0 && tile.x > 0) || (x == width - 1 && tile.x + tile.width < tile.image_width) ||
               (y == 0 && tile.y > 0) || (y == tile.height - 1 && tile.y + tile.height < tile.image_height);
    };
    const Plane edges(tile);
    Flood flood(weak, edges);
    Contacts contacts;
    const auto around = [&](const auto &visit) {
        for (int y = 0; y < tile.height; ++y) {
            const int step = y == 0 || y == tile.height - 1 ? 1 : width - 1;
            for (int x = 0; x < width; x += step) {
                if (is_beside_another(x, y)) {
                    visit(x, y);
                }
            }
        }
    };
    const auto note = [&](int x, int y, int group) {
        contacts.push_back({(tile.x * word_bits) + x, tile.y + y, group});
    };
    around([&](int x, int y) {
        if (edges.has(x, y)) {
            note(x, y, 0);
        }
    });
    // The groups are marked among the edges for a while, which saves a plane.
    std::vector<std::pair<int, int>> marks;
    int group = 1;
    around([&](int start_x, int start_y) {
        const bool is_new = flood.from(start_x, start_y, [&](int x, int y) {
            marks.emplace_back(x, y);
            if (is_beside_another(x, y)) {
                note(x, y, group);
            }
        });
        group += is_new ? 1 : 0;
    });
    for (const auto &[x, y] : marks) {
        edges.flip(x, y);
    }
    return contacts;
}

/// The root of each set is its least member.
class Sets {
public:
    explicit Sets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    std::size_t root(std::size_t member) {
        while (parents_[member] != member) {
            member = parents_[member] = parents_[parents_[member]];
        }
        return member;
    }
    void join(std::size_t a, std::size_t b) {
        a = root(a);
        b = root(b);
        parents_[std::max(a, b)] = std::min(a, b);
    }

private:
    std::vector<std::size_t> parents_;
};

} // namespace

Contacts settle_tile(const tw_view &strong, const tw_view &weak, int threads) {
    grow(strong, weak, threads);
    return rim_of(strong, weak);
}

std::vector<Contacts> join_tiles(std::span<const Contacts> tiles) {
    // A place counts along the rows, which lie so far apart that no two of their ends are neighbours.
    constexpr std::int64_t row = std::int64_t{1} << 32;
    struct Pixel {
        std::int64_t place;
        std::size_t set; ///< 0 is that of the edges.
    };
    std::vector<Pixel> pixels;
    std::vector<std::size_t> groups_before{0};
    for (const Contacts &tile : tiles) {
        int groups = 0;
        for (const auto &[x, y, group] : tile) {
            pixels.push_back({(y * row) + x, group == 0 ? 0 : groups_before.back() + group});
            groups = std::max(groups, group);
        }
        groups_before.push_back(groups_before.back() + groups);
    }
    std::ranges::sort(pixels, {}, &Pixel::place);

    Sets sets(groups_before.back() + 1);
    for (const std::int64_t offset : {std::int64_t{1}, row - 1, row, row + 1}) {
        auto other = pixels.begin();
        for (const Pixel &pixel : pixels) {
            other = std::find_if(other, pixels.end(),
                                 [&](const Pixel &p) { return p.place >= pixel.place + offset; });
            if (other != pixels.end() && other->place == pixel.place + offset) {
                sets.join(pixel.set, other->set);
            }
        }
    }
    std::vector<Contacts> seeds(tiles.size());
    for (std::size_t i = 0; i < tiles.size(); ++i) {
        for (int previous = 0; const Contact &contact : tiles[i]) {
            if (contact.group > previous && sets.root(groups_before[i] + contact.group) == 0) {
                previous = seeds[i].emplace_back(contact).group;
            }
        }
    }
    return seeds;
}

void finish_tile(const tw_view &strong, const tw_view &weak, std::span<const Contact> seeds) {
    Flood flood(weak, Plane(strong));
    for (const Contact &seed : seeds) {
        flood.from(seed.x - (strong.x * word_bits), seed.y - strong.y, [](int, int) {});
    }
}

} // namespace tilewright
