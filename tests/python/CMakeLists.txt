file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.py)
if(NOT TARGET tilewright_stand_in)
    list(REMOVE_ITEM files test_docs.py test_gpu.py)
endif()
foreach(file IN LISTS files)
    add_test(NAME Python.${file} COMMAND Python::Interpreter -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties(Python.${file} PROPERTIES LABELS python TIMEOUT 900
        ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TILEWRIGHT_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endforeach()
if(TARGET tilewright_stand_in)
    set_tests_properties(Python.test_docs.py Python.test_gpu.py PROPERTIES
        ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:tilewright_stand_in>)
endif()
