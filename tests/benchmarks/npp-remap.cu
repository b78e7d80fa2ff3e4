// SPDX-License-Identifier: LGPL-2.1-or-later

// NVIDIA's bilinear remap of frames that stay on the GPU, through the lens of rows_dewarp.py.
//
//   npp-remap 1|3|4 WIDTH HEIGHT

#include "npp-rounds.h"

static Npp32f *
upload (const std::vector<Npp32f> &values)
{
  const size_t size = values.size () * sizeof (Npp32f);
  Npp32f *device;

  CHECK (cudaMalloc (&device, size));
  CHECK (cudaMemcpy (device, values.data (), size, cudaMemcpyHostToDevice));
  return device;
}

int
main (int argc, char **argv)
{
  check (argc != 4, "usage: npp-remap CHANNELS WIDTH HEIGHT");
  const int channels = std::atoi (argv[1]), width = std::atoi (argv[2]),
            height = std::atoi (argv[3]);
  const double focal_length = 0.6 * width, cx = (width - 1) / 2.0, cy = (height - 1) / 2.0;
  std::vector<Npp32f> xs, ys;
  std::vector<Npp8u *> in, out;

  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      const double r2 = ((x - cx) * (x - cx) + (y - cy) * (y - cy)) / (focal_length * focal_length);
      const double radial = 1 + r2 * (-0.3 + r2 * 0.1);

      xs.push_back (cx + (x - cx) * radial);
      ys.push_back (cy + (y - cy) * radial);
    }
  }
  for (int i = 0; i < n_frames; i++) {
    in.push_back (random_on_device<Npp8u> (xs.size () * channels));
    out.push_back (random_on_device<Npp8u> (xs.size () * channels));
  }

  const NppStreamContext context = make_context ();
  const Npp32f *x_map = upload (xs), *y_map = upload (ys);
  const NppiSize size{ width, height };
  const NppiRect all{ 0, 0, width, height };
  const int step = width * channels, map_step = width * sizeof (Npp32f);
  const auto remap = channels == 1 ? nppiRemap_8u_C1R_Ctx
      : channels == 3              ? nppiRemap_8u_C3R_Ctx
                                   : nppiRemap_8u_C4R_Ctx;

  serve_rounds ([&] (long frame) {
    CHECK (remap (in[frame % n_frames], size, step, all, x_map, map_step, y_map, map_step,
        out[frame % n_frames], step, size, NPPI_INTER_LINEAR, context));
  });
}
