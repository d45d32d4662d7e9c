#include "tools/autotune/samples.h"

#include "generators/error.h"
#include "pictures/picture.h"
#include "tools/autotune/child.h"

#include <cstring>

namespace tilewright::tune {
namespace {

/// Calls `use` with a value of the type.
template <typename Use>
void with_type(tw_type type, const Use &use) {
    const std::tuple<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t, std::int32_t,
                     float, double>
        all;
    int number = TW_U8;
    std::apply([&](auto... sample) { ((number++ == type ? use(sample) : void()), ...); }, all);
}

template <typename T>
constexpr double full_scale = std::is_floating_point_v<T> ? 1 : std::numeric_limits<T>::max();

/// Calls `use` with the number of each of `wanted`'s samples, and that of the given sample which stands for
/// it.
void match_samples(const Shape &given, const Shape &wanted,
                   const std::function<void(std::size_t, std::size_t)> &use) {
    for (std::int64_t y = 0; y < wanted.height; ++y) {
        for (int x = 0; x < wanted.width; ++x) {
            for (int c = 0; c < wanted.channels; ++c) {
                const std::size_t pixel = (y * wanted.width) + x;
                use(wanted.planar ? pixel + (std::size_t{1} * c * wanted.width * wanted.height)
                                  : (pixel * wanted.channels) + c,
                    (((y % given.height * given.width) + (x % given.width)) * given.channels) +
                        (c % given.channels));
            }
        }
    }
}

} // namespace

Samples Samples::read(const std::filesystem::path &picture) {
    const Child::Result result =
        Child(
            [&] {
                const Picture decoded = read_picture(picture);
                const tw_view &view = decoded.view;
                const Shape shape{view.type, view.width, view.height, view.channels, false};
                return nlohmann::json(shape).dump() + "\n" +
                       std::string(static_cast<const char *>(view.data), shape.bytes());
            },
            {})
            .wait();
    if (!result.succeeded) {
        throw Error(result.text);
    }
    const std::size_t end = result.text.find('\n');
    return {nlohmann::json::parse(result.text.substr(0, end)), result.text.substr(end + 1)};
}

std::string Samples::as(const Shape &wanted) const {
    std::vector<double> shares(bytes.size() / tw_type_size(shape.type));
    with_type(shape.type, [&]<typename T>(T sample) {
        for (std::size_t i = 0; i < shares.size(); ++i) {
            std::memcpy(&sample, &bytes[i * sizeof sample], sizeof sample);
            shares[i] = sample / full_scale<T>;
        }
    });
    std::string result(wanted.bytes(), '\0');
    with_type(wanted.type, [&]<typename T>(T sample) {
        match_samples(shape, wanted, [&](std::size_t to, std::size_t from) {
            const double value = shares[from] * full_scale<T>;
            sample =
                static_cast<T>(std::is_floating_point_v<T>
                                   ? value
                                   : std::fmin(std::fmax(std::round(value), std::numeric_limits<T>::lowest()),
                                               full_scale<T>));
            std::memcpy(&result[to * sizeof sample], &sample, sizeof sample);
        });
    });
    return result;
}

} // namespace tilewright::tune
