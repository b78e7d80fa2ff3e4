// SPDX-License-Identifier: LGPL-2.1-or-later

// Helpers for the programs that time NPP. Those programs follow the protocol of rounds.h.

#pragma once

#include <npp.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

// Rounds rotate through several frames, as a resident stream does, to stay out of the cache.
constexpr int n_frames = 3;

static void
check (int status, const char *call)
{
  if (status != 0) {
    std::fprintf (stderr, "%s: error %d\n", call, status);
    std::exit (EXIT_FAILURE);
  }
}
#define CHECK(call) check (call, #call)

template <class T>
static T *
random_on_device (size_t count)
{
  std::vector<T> values (count);
  unsigned state = std::rand ();
  T *device;

  for (T &value : values)
    value = (state = state * 1664525 + 1013904223) >> 24;
  CHECK (cudaMalloc (&device, count * sizeof (T)));
  CHECK (cudaMemcpy (device, values.data (), count * sizeof (T), cudaMemcpyHostToDevice));
  return device;
}

static NppStreamContext
make_context ()
{
  cudaDeviceProp device;
  NppStreamContext context{};

  CHECK (cudaGetDeviceProperties (&device, 0));
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

template <class Work>
static void
serve_rounds (Work work)
{
  std::setvbuf (stdout, nullptr, _IOLBF, 0);
  std::puts ("{}");
  for (long frames; std::scanf ("%ld", &frames) == 1;) {
    const auto start = std::chrono::steady_clock::now ();

    for (long frame = 0; frame < frames; frame++)
      work (frame);
    CHECK (cudaDeviceSynchronize ());
    const std::chrono::duration<double, std::milli> took =
        std::chrono::steady_clock::now () - start;
    std::printf ("{\"ms\": %f}\n", took.count () / frames);
  }
}
