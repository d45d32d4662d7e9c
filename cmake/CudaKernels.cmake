# Run as a script: compiles SOURCE to the PTX file OUTPUT with NVCC, or leaves OUTPUT empty if there is no nvcc.
set(ptx "")
if(NVCC)
    execute_process(COMMAND ${NVCC} -std=c++20 -O3 -arch=compute_80 -ptx ${SOURCE} -o ${OUTPUT}
        COMMAND_ERROR_IS_FATAL ANY)
    file(READ ${OUTPUT} ptx)
    # nvcc asks for a driver as new as itself, but the kernels use nothing new. The tests assemble them so.
    string(REGEX REPLACE "\\.version [0-9.]+" ".version 7.0" ptx "${ptx}")
endif()
file(WRITE ${OUTPUT} "${ptx}")
