// The headers.
#include "tests/avs/writer.h"

#include <algorithm>

namespace tilewright::test {
namespace {

Bytes sequence_header(const Recipe &recipe) {
    BitWriter bits(0xB0, true);
    bits.put(recipe.profile, 8);
    bits.put(0x40, 8);
    bits.flag(!recipe.is_interlaced);
    bits.put(recipe.width, 14);
    bits.put(recipe.height, 14);
    bits.put(recipe.chroma_format, 2);
    bits.put(1, 3);
    bits.put(3, 4); // 16:9
    bits.put(4, 4); // 29.97 frames a second
    bits.put(0x15555, 18);
    bits.flag(true);
    bits.put(1, 12);
    bits.flag(recipe.has_low_delay);
    bits.flag(true);
    bits.put(0x15555, 18);
    bits.put(0, 3);
    return bits.finish();
}

bool is_b(char type) {
    return type == 'B' || type == 'b';
}

/// A reference is shown after the B pictures that follow it.
int display_place(const std::string &pictures, int index) {
    const auto next = pictures.begin() + index + 1;
    return index + (is_b(pictures[index])
                        ? -1
                        : static_cast<int>(std::find_if_not(next, pictures.end(), is_b) - next));
}

SliceSyntax write_picture_header(BitWriter &bits, const Recipe &recipe, int index, Random &random) {
    SliceSyntax syntax{.type = recipe.pictures[index], .columns = (recipe.width + 15) / 16};
    const bool is_intra = syntax.type == 'I';
    bits.put(0xFFFF, 16);
    if (is_intra) {
        bits.put(0x555555, bits.flag(random.chance(0.5)) ? 24 : 0); // A time code.
        bits.put(1, recipe.chroma_format == 0 ? 0 : 1);
    } else {
        bits.put(is_b(syntax.type) ? 2 : 1, 2);
    }
    bits.put(recipe.first_distance + display_place(recipe.pictures, index), 8);
    if (recipe.has_low_delay) {
        bits.golomb(0);
    }
    if (!bits.flag(!recipe.is_interlaced)) {
        bits.flag(!recipe.has_fields);
    }
    bits.flag(recipe.is_interlaced);
    bits.flag(false);
    syntax.has_fixed_qp = bits.flag(random.chance(0.4));
    syntax.qp = draw_qp(recipe, random);
    bits.put(syntax.qp, 6);
    if (!is_intra && !is_b(syntax.type)) {
        const auto references =
            index - std::count_if(recipe.pictures.begin(), recipe.pictures.begin() + index, is_b);
        syntax.has_one_reference = bits.flag(references < 2 || recipe.has_even_vectors || random.chance(0.2));
    }
    bits.put(0, 4);
    syntax.has_skip_runs = !is_intra && bits.flag(random.chance(0.6));
    if (!bits.flag(!recipe.may_filter || random.chance(0.1)) && bits.flag(random.chance(0.6))) {
        bits.signed_golomb(random.between(-8, 8));
        bits.signed_golomb(random.between(-8, 8));
    }
    return syntax;
}

void write_slice_header(BitWriter &bits, const Recipe &recipe, SliceSyntax &syntax, Random &random) {
    if (!syntax.has_fixed_qp) {
        syntax.has_fixed_qp = bits.flag(random.chance(0.3));
        syntax.qp = draw_qp(recipe, random);
        bits.put(syntax.qp, 6);
    }
    const bool is_skipped = syntax.type == 'p' || syntax.type == 'b';
    const auto given = is_skipped ? recipe.weights : std::nullopt;
    if (syntax.type == 'I' || !bits.flag(given || (recipe.has_random_weights && random.chance(0.7)))) {
        return;
    }
    for (int i = 0; i < 4; ++i) {
        const Weight weight =
            given ? (*given)[i / 2][i % 2] : Weight{random.between(20, 44), random.between(-30, 30)};
        bits.put(weight.scale, 8);
        bits.put(weight.shift, 8);
        bits.flag(true);
    }
    syntax.has_weight_flags = bits.flag(!given && random.chance(0.5));
}

} // namespace

Units write_units(const Recipe &recipe, Random &random) {
    const bool is_early = recipe.chroma_format == 0;
    const int rows = recipe.is_interlaced ? 2 * ((recipe.height + 31) / 32) : (recipe.height + 15) / 16;
    Units units{sequence_header(recipe)};
    for (int index = 0; index < std::ssize(recipe.pictures); ++index) {
        BitWriter bits(recipe.pictures[index] == 'I' ? 0xB3 : 0xB6, is_early);
        const SliceSyntax of_picture = write_picture_header(bits, recipe, index, random);
        for (int row = 0; row < rows;) {
            SliceSyntax syntax = of_picture;
            for (syntax.rows = 1; row + syntax.rows < rows && !random.chance(recipe.slices);) {
                ++syntax.rows;
            }
            if (!is_early || row > 0) {
                units.push_back(bits.finish());
                const bool is_tall = recipe.height > 2800;
                bits = BitWriter(is_tall ? row % 128 : row, is_early);
                bits.put(row / 128, is_tall ? 3 : 0);
                write_slice_header(bits, recipe, syntax, random);
            }
            write_macroblocks(bits, recipe, syntax, random);
            row += syntax.rows;
        }
        units.push_back(bits.finish());
    }
    return units;
}

Bytes joined(const Units &units) {
    Bytes bytes;
    for (const Bytes &unit : units) {
        bytes.insert(bytes.end(), unit.begin(), unit.end());
    }
    return bytes;
}

} // namespace tilewright::test
