#include "reference/segment.h"

#include <chrono>
#include <itkFastMarchingImageFilter.h>
#include <itkThresholdSegmentationLevelSetImageFilter.h>
#include <numeric>

namespace tilewright::reference {
namespace {

using Clock = std::chrono::steady_clock;
using Image = itk::Image<float, 3>;
using Marching = itk::FastMarchingImageFilter<Image, Image>;
using LevelSet = itk::ThresholdSegmentationLevelSetImageFilter<Image, Image>;

Image::Pointer image_of(const Volume &volume) {
    Image::SizeType size;
    std::ranges::copy(volume.size, size.begin());
    auto image = Image::New();
    image->SetRegions(size);
    image->SetSpacing(volume.spacing.data());
    image->GetPixelContainer()->SetImportPointer(const_cast<float *>(volume.voxels.data()),
                                                 volume.voxels.size());
    return image;
}

Marching::Pointer balls(const Image &image, const Growth &growth) {
    auto seeds = Marching::NodeContainer::New();
    for (const auto &[x, y, z] : growth.seeds) {
        Marching::NodeType node;
        node.SetIndex({{x, y, z}});
        node.SetValue(static_cast<float>(-growth.radius));
        seeds->push_back(node);
    }
    auto marching = Marching::New();
    marching->SetTrialPoints(seeds);
    marching->SetSpeedConstant(1);
    // The level set reads only the first few voxels outside, so ITK need not spend time on the rest.
    marching->SetStoppingValue(4 * *std::max_element(image.GetSpacing().Begin(), image.GetSpacing().End()));
    marching->SetOutputRegion(image.GetBufferedRegion());
    marching->SetOutputSpacing(image.GetSpacing());
    return marching;
}

Mask inside(const Image &level) {
    Mask mask(level.GetBufferedRegion().GetNumberOfPixels());
    std::transform(level.GetBufferPointer(), level.GetBufferPointer() + mask.size(), mask.begin(),
                   [](float value) { return value <= 0; });
    return mask;
}

/// Keeps the mask of every 100th iteration, until the next one is nearly the same.
void watch(LevelSet &filter, double seconds, Segmented &kept) {
    const auto iterations = static_cast<int>(filter.GetElapsedIterations());
    if (iterations % 100 != 0) {
        return;
    }
    Mask mask = inside(*filter.GetOutput());
    const auto changed = std::inner_product(kept.mask.begin(), kept.mask.end(), mask.begin(), std::int64_t{0},
                                            std::plus(), std::not_equal_to());
    if (kept.iterations > 0 && (changed == 0 || changed * 1000 < std::ranges::count(kept.mask, 1))) {
        kept.has_stopped = true;
    } else {
        kept = {std::move(mask), iterations, false, seconds};
    }
}

} // namespace

Segmented itk_segment(const Volume &volume, const Growth &growth, int iterations, double most_seconds) {
    itk::Object::GlobalWarningDisplayOff();
    const auto image = image_of(volume);
    auto start = Clock::now();
    const auto seconds = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
    const auto marching = balls(*image, growth);
    auto filter = LevelSet::New();
    filter->SetInput(marching->GetOutput());
    filter->SetFeatureImage(image);
    filter->SetLowerThreshold(static_cast<float>(growth.lower));
    filter->SetUpperThreshold(static_cast<float>(growth.upper));
    filter->SetPropagationScaling(static_cast<float>(growth.propagation));
    filter->SetCurvatureScaling(static_cast<float>(growth.curvature));
    filter->SetEdgeWeight(static_cast<float>(growth.edge_weight));
    filter->SetMaximumRMSError(0);
    if (iterations != 0) {
        filter->SetNumberOfIterations(iterations);
        filter->Update();
        return {inside(*filter->GetOutput()), iterations, false, seconds()};
    }
    Segmented kept;
    filter->SetNumberOfIterations(std::numeric_limits<int>::max());
    filter->AddObserver(itk::IterationEvent(), [&](const itk::EventObject &) {
        // The time of watching is not ITK's.
        const auto before = Clock::now();
        watch(*filter, seconds(), kept);
        if (kept.has_stopped || kept.seconds > most_seconds) {
            filter->SetNumberOfIterations(0);
        }
        start += Clock::now() - before;
    });
    filter->Update();
    return kept;
}

void set_itk_threads(int threads) {
    itk::MultiThreaderBase::SetGlobalDefaultNumberOfThreads(threads);
}

} // namespace tilewright::reference
