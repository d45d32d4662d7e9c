#include "tools/report_errors.h"

#include "generators/error.h"
#include "tools/front/exit_status.h"

#include <Halide.h>

namespace tilewright {

int report_errors(const std::function<int()> &job) {
    return exit_status_of([&] {
        try {
            return job();
        } catch (const Halide::Error &error) {
            throw Error(error.what());
        }
    });
}

} // namespace tilewright
