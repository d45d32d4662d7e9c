// Prints how many instructions a second the simulator runs, on loops like those of image kernels.
#include "tests/spu_machine/support.h"

#include <ctime>

using namespace tilewright::spu;

namespace {

void measure(const char *name, const std::string &body, int spes) {
    const std::string source = "ila $20,0x10000; ilhu $21,0x3f00; ilh $22,0x0213;" +
                               test::set(10, 4000000 / spes) + "hbrr jump,top; top:" + body +
                               "ai $10,$10,-1; jump: brnz $10,top;" + test::finish;
    test::Job job(std::vector(spes, test::parse(source)));
    const std::clock_t start = std::clock();
    const std::string error = job.run();
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    fmt::print("{:8} on {} SPEs: {:4.0f} million instructions a second {}\n", name, spes,
               static_cast<double>(job.stats.spe[0].instructions) * spes / seconds / 1e6, error);
}

} // namespace

int main() {
    for (const int spes : {1, 8}) {
        measure(
            "integers",
            "ah $30,$31,$10; lqd $31,0($20); clgtb $32,$30,$31; shufb $33,$30,$31,$22; selb $34,$30,$33,$32;"
            "lqd $35,16($20); shlhi $36,$35,2; rotqby $37,$35,$10; mpya $38,$36,$22,$37; shufb "
            "$39,$38,$34,$22;"
            "rotmi $40,$39,-4; stqd $40,32($20); avgb $41,$40,$33; stqd $41,48($20);",
            spes);
        measure(
            "floats",
            "csflt $30,$10,0; lqd $31,0($20); fm $32,$30,$21; shufb $33,$30,$31,$22; fma $34,$30,$21,$32;"
            "lqd $35,16($20); fa $36,$34,$21; rotqbyi $37,$36,4; fnms $38,$36,$21,$37; shufb $39,$38,$34,$22;"
            "fs $40,$38,$21; stqd $40,32($20); fma $41,$40,$21,$32; stqd $41,48($20);",
            spes);
    }
}
