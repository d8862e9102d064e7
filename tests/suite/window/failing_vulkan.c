// A stub of libvulkan.so.1 that forwards to the real loader. While the file $FAILURE_FILE exists, acquiring a
// swapchain image returns VK_ERROR_OUT_OF_DATE_KHR and appends a byte to that file.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VK_ERROR_OUT_OF_DATE_KHR -1000001004

static void *(*real_get_device_function)(void *, const char *);
static int (*real_acquire_image)(void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t *);

static int acquire_image(void *device, uint64_t swapchain, uint64_t timeout, uint64_t semaphore, uint64_t fence,
                         uint32_t *index) {
    FILE *file = fopen(getenv("FAILURE_FILE"), "r+");
    if (!file) return real_acquire_image(device, swapchain, timeout, semaphore, fence, index);
    fseek(file, 0, SEEK_END);
    fputc('x', file);
    fclose(file);
    return VK_ERROR_OUT_OF_DATE_KHR;
}

static void *get_device_function(void *device, const char *name) {
    void *function = real_get_device_function(device, name);
    if (strcmp(name, "vkAcquireNextImageKHR") != 0) return function;
    real_acquire_image = function;
    return acquire_image;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    void *(*real)(void *, const char *) = dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
    void *function = real(instance, name);
    if (strcmp(name, "vkGetDeviceProcAddr") != 0) return function;
    real_get_device_function = function;
    return get_device_function;
}
