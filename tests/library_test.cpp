// Compiled libraries, in programs that a plain C compiler builds.
#include "tests/support/pipelines.h"
#include "tests/support/shell.h"

namespace tilewright::test {
namespace {

using Library = InFolder;
using testing::HasSubstr;

constexpr const char *two_libraries = R"(
#include "blur.h"
#include "edges.h"
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

static int count_threads(void) {
    int count = -2;
    DIR *tasks = opendir("/proc/self/task");
    while (readdir(tasks)) ++count;
    return count;
}

int main(int argc, char **argv) {
    const int channels = atoi(argv[argc - 2]);
    const size_t size = (size_t)700 * 500 * channels;
    tw_context context = {0};
    tw_view input = tw_image(malloc(size), TW_U8, 700, 500, channels), soft, result;
    context.threads = 3;
    context.target = (tw_target)atoi(argv[argc - 1]);
    if (fread(input.data, 1, size, stdin) != size) return 1;

    soft = input;
    if (blur_shape(&context, &input, 5, TW_WRAP, &soft) != TW_OK) return 2;
    soft.data = malloc(size);
    if (blur(&context, &input, 4, TW_WRAP, &soft) != TW_BAD_ARGUMENT) return 3;
    fprintf(stderr, "%s\n", context.error);
    if (blur(NULL, NULL, 5, TW_WRAP, &soft) != TW_BAD_ARGUMENT) return 4;
    if (blur(&context, &input, 5, TW_WRAP, &soft) != TW_OK || context.error[0]) return 5;

    result = tw_image(input.data, TW_U8, 700, 500, 1);
    if (edges(&context, &soft, 20.5, &result) != TW_OK || context.scratch_needed == 0) return 6;
    fwrite(result.data, 1, 700 * 500, stdout);
    fprintf(stderr, "%d threads\n", count_threads());
    return 0;
}
)";

TEST_F(Library, TwoLinkWithPlainCcAndShareOnePool) {
    write("main.c", two_libraries);
    succeed("tilewright compile 'gaussian(size=$size, border=$border)' --name blur --type u8 --target x86 -o "
            "lib\n"
            "tilewright compile 'canny(low=$low, high=3 * $low)' --name edges --type u8 -o lib\n"
            "cc -std=c99 -pedantic -Wall -Wextra -Werror -Ilib main.c lib/libblur.a lib/libedges.a -lpthread "
            "-lm -ldl\n"
            "echo '#include \"edges.h\"' | c++ -Ilib -Wall -Wextra -Wold-style-cast -Werror -fsyntax-only "
            "-xc++ -");
    EXPECT_THAT(succeed("ldd a.out"), testing::Not(testing::ContainsRegex("stdc|Halide")));
    EXPECT_THAT(succeed("nm a.out"), testing::Not(testing::ContainsRegex("[Hh]alide")));

    Random random(19);
    for (const int channels : {1, 2, 3, 4}) {
        const Pixels input = random.image(TW_U8, 700, 500, channels);
        const Pixels edges = reference::run(Canny{.low = 20.5, .high = 61.5},
                                            reference::run(Gaussian{.size = 5, .border = TW_WRAP}, input));
        const Buffer bytes(input);
        write("input", std::string(static_cast<const char *>(bytes.view.data), input.samples.size()));
        for (const tw_target target : instruction_sets()) {
            const Outcome outcome =
                shell(fmt::format("./a.out {} {} < input", channels, static_cast<int>(target)));
            ASSERT_EQ(outcome.status, 0);
            EXPECT_EQ(outcome.err,
                      "blur: gaussian: size is 4; it must be 0 or an odd number up to 16383\n3 threads\n");
            EXPECT_TRUE(same(Pixels(tw_image(outcome.out.data(), TW_U8, 700, 500, 1)), edges));
        }
    }
}

TEST_F(Library, IsFoundByCMakeAndPkgConfigAfterAMove) {
    succeed("tilewright compile 'gray | gaussian(5) | canny(50, 150)' --name edges --type u8 -o lib; mv lib "
            "moved");
    EXPECT_LT(std::filesystem::file_size(folder / "moved/libedges.a"), 1000000);
    write("main.c", "#include <edges.h>\nint main(void) {\n  unsigned char a = 9, b = 9;\n"
                    "  tw_view in = tw_image(&a, TW_U8, 1, 1, 1), out = tw_image(&b, TW_U8, 1, 1, 1);\n"
                    "  return edges(NULL, &in, &out) + b;\n}\n");
    write("CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.16)\nproject(user C)\nfind_package(edges REQUIRED)\n"
          "add_executable(user main.c)\ntarget_link_libraries(user edges::edges)\n");
    succeed("cc main.c $(PKG_CONFIG_PATH=moved pkg-config --cflags --libs edges); ./a.out\n"
            "cc -shared -fPIC -Imoved main.c moved/libedges.a -lm -Wl,--no-undefined -o plugin.so\n"
            "cmake -B build -DCMAKE_PREFIX_PATH=$PWD/moved; cmake --build build; build/user");
}

TEST_F(Library, KeepsUsersTextAsText) {
    write("odd.tw", "# */ #error escaped /* ?\?/\n# ends with \\\nint = context + $double  # 100%s {0}\nint "
                    "| threshold($default)\n");
    succeed("tilewright compile odd.tw --name odd --type u16 --channels 1 --in context=u8 --out int -o .\n"
            "echo '#include \"odd.h\"' | cc -std=c99 -Wall -Werror -fsyntax-only -xc -");
    EXPECT_THAT(read("odd.h"), HasSubstr("100%s {0}"));
}

} // namespace
} // namespace tilewright::test
