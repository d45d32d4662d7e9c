add_subdirectory(cartoon)
