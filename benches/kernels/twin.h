// Loads the cubin named by CUBIN and launches its kernel `twin` through the CUDA driver API.
#pragma once
#include <dlfcn.h>

_Alignas(16) static const unsigned char cubin[] = {
#embed CUBIN
};

static void *driver, *kernel;

// Calls a driver function by name, and ends the program if it fails.
#define DRIVER(name, parameters, ...)                                                              \
  do {                                                                                             \
    int status = ((int(*) parameters)dlsym(driver, #name))(__VA_ARGS__);                           \
    if (status) {                                                                                  \
      fprintf(stderr, "%s failed with %d\n", #name, status);                                       \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)

__attribute__((constructor)) static void load_kernel(void) {
  if (!(driver = dlopen("libcuda.so", RTLD_NOW))) {
    fprintf(stderr, "%s\n", dlerror());
    exit(1);
  }
  void *context, *module;
  DRIVER(cuInit, (unsigned), 0);
  DRIVER(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
  DRIVER(cuCtxSetCurrent, (void *), context);
  DRIVER(cuModuleLoadDataEx, (void **, const void *, int, void *, void *), &module, cubin, 0, 0, 0);
  DRIVER(cuModuleGetFunction, (void **, void *, const char *), &kernel, module, "twin");
}

static void *device_alloc(size_t bytes) {
  void *device;
  DRIVER(cuMemAlloc_v2, (void **, size_t), &device, bytes);
  return device;
}

static void to_device(void *device, const void *host, size_t bytes) {
  DRIVER(cuMemcpyHtoD_v2, (void *, const void *, size_t), device, host, bytes);
}

static void from_device(void *host, const void *device, size_t bytes) {
  DRIVER(cuMemcpyDtoH_v2, (void *, const void *, size_t), host, device, bytes);
}

// `arguments` point to the kernel's arguments.
static void launch_twin(int blocks, int threads, void **arguments) {
  DRIVER(cuLaunchKernel, (void *, int, int, int, int, int, int, int, void *, void **, void **),
         kernel, blocks, 1, 1, threads, 1, 1, 0, 0, arguments, 0);
  DRIVER(cuStreamSynchronize, (void *), 0);
}

#define LAUNCH_TWIN(blocks, threads, ...) launch_twin(blocks, threads, (void *[]){__VA_ARGS__})

static int blocks_for(long items, int per_block) { return (items + per_block - 1) / per_block; }
