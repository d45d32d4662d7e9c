#include "bench/avs/works.h"
void tilewright::bench::time_compensation(const tw_context &, int) {}
