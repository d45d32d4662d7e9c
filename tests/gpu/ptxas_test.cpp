// Every kernel of the prebuilt library, through NVIDIA's assembler. The stand-in does the same with each
// module that the other tests compile.
#include "runtime/cuda/packed_text.h"
#include "tests/gpu/ptxas.h"

#include <cstring>
#include <fstream>
#include <gtest/gtest.h>
#include <sstream>

namespace tilewright::test {
namespace {

using runtime::cuda::PackedText;

constexpr int parts = 4;

std::string contents_of(const char *path) {
    std::ostringstream stream;
    stream << std::ifstream(path).rdbuf();
    return stream.str();
}

using Ptxas = testing::TestWithParam<int>;

TEST_P(Ptxas, AssemblesEveryKernelOfTheLibrary) {
    const std::string library = contents_of(TILEWRIGHT_BINARY_DIR "/library/generated/libtilewright.a");
    const std::string_view mark(PackedText::mark.data(), PackedText::mark.size());
    int count = 0;
    for (std::size_t at = library.find(mark); at != std::string::npos; at = library.find(mark, at + 1)) {
        if (count++ % parts != GetParam()) {
            continue;
        }
        // An archive does not keep the alignment of its members.
        PackedText head{};
        std::memcpy(&head, &library[at], sizeof head);
        const std::string packed = library.substr(at, sizeof head + head.block_bytes);
        std::string text(head.text_bytes + head.relative_bytes, '\0');
        reinterpret_cast<const PackedText *>(packed.data())->unpack(text.data());
        text.resize(text.find('\0'));
        ASSERT_EQ(text.size() + 1, head.text_bytes);
        ASSERT_TRUE(assembles(text)) << "module " << count;
    }
    EXPECT_GT(count, 300);
}

INSTANTIATE_TEST_SUITE_P(Part, Ptxas, testing::Range(0, parts));

TEST(PtxasItself, RefusesWhatIsNotPtx) {
    const std::string kernels = contents_of(TILEWRIGHT_BINARY_DIR "/runtime/kernels.ptx");
    EXPECT_TRUE(assembles(kernels));
    EXPECT_FALSE(assembles(kernels + "mend.u32;"));
}

} // namespace
} // namespace tilewright::test
