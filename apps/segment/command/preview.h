// A picture of three slices through one voxel, with a mask's outline drawn on.
#pragma once

#include "apps/segment/command/volume_file.h"

namespace tilewright::segment {

class Preview {
public:
    /// Keeps the slices, in grays that show the interval and its surroundings. `centre` is in the volume.
    Preview(const VolumeFile &volume, const Point &centre, double lower, double upper);

    void write(const VolumeFile &mask, VolumeOutput &output) const;

private:
    struct Panel {
        int across, down; ///< Axes.
        int left;
    };

    /// The voxel that a pixel of a panel shows, or that of the nearest pixel.
    [[nodiscard]] Point voxel_at(const Panel &panel, int x, int y) const;
    template <typename Visit>
    void each_pixel(const Visit &visit) const;

    Point size_, centre_;
    Point pixels_{}; ///< Along each axis, so that they are square.
    std::vector<Panel> panels_;
    int width_ = 0, height_ = 0;
    std::vector<std::uint8_t> grays_;
};

} // namespace tilewright::segment
