add_subdirectory(cartoon)
add_subdirectory(generators)
