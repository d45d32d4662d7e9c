#include "tests/spu_machine/binutils.h"

#include <filesystem>
#include <fstream>

namespace tilewright::test {
namespace {

namespace fs = std::filesystem;

// Both executables are read by binutils, so this checks our ELF headers too.
constexpr const char *script = R"script(
export PATH=")script" SPU_BINUTILS_DIR R"script(/bin:$PATH"
echo 'SECTIONS { .text 0 : { *(.text) } .data : { *(.data) } .bss : { *(.bss) } /DISCARD/ : { *(.note*) } }' >script
spu-elf-as --fatal-warnings listing.s -o listing.o
spu-elf-ld --no-warn-rwx-segments -e 0 -T script listing.o -o theirs
for name in ours theirs; do
    spu-elf-objcopy -O binary -j .text -j .data $name $name.bin
    spu-elf-objdump -D -b binary -m spu -z $name.bin | tail -n +4 >$name.txt
    spu-elf-objdump -t $name | awk 'NR > 4 && NF && $NF !~ /^(\.L|\.text$|\.data$|\.bss$|listing.o$)/ { print $1, $NF }' |
        sort >>$name.txt
done
test -s ours.bin
diff ours.txt theirs.txt | head -n 20
cmp ours.txt theirs.txt
cmp ours.bin theirs.bin
)script";

} // namespace

bool has_spu_binutils() {
    return fs::exists(SPU_BINUTILS_DIR "/bin/spu-elf-as");
}

testing::AssertionResult binutils_agrees(const std::string &listing, const std::vector<std::uint8_t> &elf) {
    std::string name = fs::temp_directory_path() / "tilewright-spu-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        return testing::AssertionFailure() << "cannot make " << name;
    }
    const fs::path folder = name;
    std::ofstream(folder / "check.sh") << script;
    std::ofstream(folder / "listing.s") << listing;
    std::ofstream(folder / "ours", std::ios::binary) << std::string(elf.begin(), elf.end());
    const std::string line = "cd '" + name + "' && sh -e check.sh >log 2>&1";
    const int status = std::system(line.c_str()); // NOLINT(bugprone-command-processor)
    std::string log;
    std::getline(std::ifstream(folder / "log"), log, '\0');
    fs::remove_all(folder);
    return status == 0 ? testing::AssertionSuccess() : testing::AssertionFailure() << log.substr(0, 4000);
}

} // namespace tilewright::test
