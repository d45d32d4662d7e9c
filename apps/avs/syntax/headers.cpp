#include "apps/avs/syntax/headers.h"

#include "apps/common/calls.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>

namespace tilewright::avs {
namespace {

using Fraction = std::array<int, 2>;

constexpr std::array<Fraction, 16> rates{
    {{0, 0}, {24000, 1001}, {24, 1}, {25, 1}, {30000, 1001}, {30, 1}, {50, 1}, {60000, 1001}, {60, 1}}};
/// Of the whole picture. Code 1 means square samples.
constexpr std::array<Fraction, 16> aspects{{{0, 0}, {0, 0}, {4, 3}, {16, 9}, {221, 100}}};

[[noreturn]] void refuse(const std::string &message) {
    throw apps::Failure(TW_UNSUPPORTED, message);
}

const char *profile_name(unsigned profile) {
    switch (profile) {
    case 0x24:
        return "Shenzhan, for surveillance";
    case 0x34:
        return "Yidong, for mobile use";
    case 0x48:
        return "Guangdian, or AVS+";
    case 0x88:
        return "Jiaqiang, the enhanced one";
    default:
        return "which is unknown";
    }
}

Fraction sample_aspect(unsigned code, const Sequence &sequence) {
    if (code == 1) {
        return {1, 1};
    }
    const int across = aspects[code][0] * sequence.height;
    const int down = aspects[code][1] * sequence.width;
    const int common = std::max(std::gcd(across, down), 1);
    return {across / common, down / common};
}

} // namespace

Sequence read_sequence(Bits bits) {
    const unsigned profile = bits.read(8);
    bits.check();
    if (profile != 0x20) {
        refuse(fmt::format("the stream's profile is {:#04x} ({}); only Jizhun, 0x20, can be decoded", profile,
                           profile_name(profile)));
    }
    Sequence sequence;
    bits.read(8); // The level.
    sequence.is_progressive = bits.flag();
    sequence.width = static_cast<int>(bits.read(14));
    sequence.height = static_cast<int>(bits.read(14));
    const unsigned chroma_format = bits.read(2);
    const unsigned precision = bits.read(3);
    const unsigned aspect = bits.read(4);
    sequence.rate = rates[bits.read(4)];
    bits.read(18); // The bit rate, in two parts.
    const bool has_marker = bits.flag();
    bits.read(12);
    sequence.has_low_delay = bits.flag();
    bits.check();
    sequence.is_early = chroma_format == 0;
    if (sequence.width == 0 || sequence.height == 0 || (!has_marker && !sequence.is_early)) {
        throw Damage{"it has no size, or no marker"};
    }
    if (chroma_format > 1) {
        refuse(fmt::format("the stream's chroma format is {}; only 4:2:0 can be decoded",
                           chroma_format == 2 ? "4:2:2" : "unknown"));
    }
    if (precision > 1) {
        refuse(
            fmt::format("the stream's sample precision has code {}; only 8 bits can be decoded", precision));
    }
    if (std::max(sequence.width, sequence.height) > max_side) {
        refuse(fmt::format("the stream's pictures are {}x{}, and the limit is {} a side", sequence.width,
                           sequence.height, max_side));
    }
    sequence.columns = (sequence.width + 15) / 16;
    sequence.rows = sequence.is_progressive ? (sequence.height + 15) / 16 : 2 * ((sequence.height + 31) / 32);
    sequence.sample_aspect = sample_aspect(aspect, sequence);
    return sequence;
}

PictureHeader read_picture_header(Bits &bits, const Sequence &sequence, bool is_intra) {
    PictureHeader header;
    bits.read(16); // The buffer's delay.
    if (is_intra) {
        if (bits.flag()) {
            bits.read(24); // A time code.
        }
        if (!sequence.is_early) {
            bits.flag();
        }
    } else if (header.type = "?PB?"[bits.read(2)]; header.type == '?') {
        throw Damage{"it is of no type"};
    }
    header.distance = static_cast<int>(bits.read(8));
    if (sequence.has_low_delay) {
        bits.golomb(); // How often the buffer is checked.
    }
    const bool is_progressive = bits.flag();
    if (!is_progressive && !bits.flag()) {
        bits.check();
        refuse("the stream has interlaced coding, in field pictures; only frame pictures can be decoded");
    }
    const bool is_top_first = bits.flag();
    if (!is_progressive) {
        header.field_order = is_top_first ? 't' : 'b';
    }
    bits.flag(); // Whether the first field is shown again.
    header.has_fixed_qp = bits.flag();
    header.qp = static_cast<int>(bits.read(6));
    header.has_one_reference = header.type == 'P' && bits.flag();
    header.has_no_forward_reference = bits.flag();
    bits.read(3);
    header.has_skip_runs = !is_intra && bits.flag();
    header.is_filtered = !bits.flag();
    if (header.is_filtered && bits.flag()) {
        header.alpha_offset = bits.signed_golomb();
        header.beta_offset = bits.signed_golomb();
    }
    bits.check();
    return header;
}

} // namespace tilewright::avs
