add_library(tilewright_reference STATIC canny.cpp image.cpp linear.cpp neighbourhoods.cpp pointwise.cpp scores.cpp)
target_sources(tilewright_reference PRIVATE terrain.cpp)
target_link_libraries(tilewright_reference PUBLIC tilewright_base)

add_library(tilewright_segment_reference STATIC segment.cpp)
target_link_libraries(tilewright_segment_reference PUBLIC tilewright_base)
if(TARGET tilewright_itk)
    # ITK's filters are templates, so these are its own speed: optimised, and never sanitized.
    add_library(tilewright_segment_itk STATIC EXCLUDE_FROM_ALL segment_itk.cpp)
    target_link_libraries(tilewright_segment_itk PUBLIC tilewright_segment_reference tilewright_itk)
endif()
