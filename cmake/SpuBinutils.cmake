# GNU binutils for spu-elf, which the tests hold our assembler against. Sets SPU_BINUTILS_DIR to a folder
# with bin/spu-elf-{as,ld,objcopy,objdump}, and defines the target spu_binutils, which builds them there
# from Debian's binutils-source unless they exist. Without that source, SPU_BINUTILS_DIR is empty.
include_guard(GLOBAL)

set(TILEWRIGHT_SPU_BINUTILS ${PROJECT_BINARY_DIR}/spu-binutils CACHE PATH
    "Where binutils for spu-elf is installed, or is to be")
set(SPU_BINUTILS_DIR ${TILEWRIGHT_SPU_BINUTILS})
file(GLOB spu_binutils_archives /usr/src/binutils/binutils-*.tar.xz)

if(EXISTS ${SPU_BINUTILS_DIR}/bin/spu-elf-objdump)
    add_custom_target(spu_binutils)
elseif(spu_binutils_archives)
    list(GET spu_binutils_archives -1 spu_binutils_archive)
    set(spu_binutils_work ${PROJECT_BINARY_DIR}/spu-binutils-work)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/build-spu-binutils.sh @ONLY CONTENT [[
set -eu
work='@spu_binutils_work@' bin='@SPU_BINUTILS_DIR@/bin'
rm -rf "$work" && mkdir -p "$work/source" "$work/build" "$bin" && cd "$work/build"
tar -xf '@spu_binutils_archive@' -C ../source --strip-components=1
{
    ../source/configure --target=spu-elf --disable-nls --disable-werror --disable-plugins --disable-libctf \
        --disable-gprof --disable-gprofng --disable-dependency-tracking --without-zstd --without-debuginfod \
        CFLAGS=-O0 &&
        make -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" MAKEINFO=true all-gas all-ld all-binutils
} >log 2>&1 || { tail -n 40 log; exit 1; }
cp gas/as-new "$bin/spu-elf-as"
cp ld/ld-new "$bin/spu-elf-ld"
cp binutils/objcopy "$bin/spu-elf-objcopy"
cp binutils/objdump "$bin/spu-elf-objdump"
cd / && rm -rf "$work"
]])
    add_custom_command(OUTPUT ${SPU_BINUTILS_DIR}/bin/spu-elf-objdump
        COMMAND sh ${PROJECT_BINARY_DIR}/build-spu-binutils.sh
        COMMENT "Building GNU binutils for spu-elf" VERBATIM)
    add_custom_target(spu_binutils DEPENDS ${SPU_BINUTILS_DIR}/bin/spu-elf-objdump)
else()
    message(WARNING "The SPU listings go unchecked: install binutils-source, flex, bison and m4, "
        "or set TILEWRIGHT_SPU_BINUTILS")
    set(SPU_BINUTILS_DIR "")
    add_custom_target(spu_binutils)
endif()
