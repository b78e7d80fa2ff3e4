// SPDX-License-Identifier: LGPL-2.1-or-later

// NVIDIA's conversions, cubic resizes, flips and turns of frames that stay on the GPU. NPP's
// resize has four taps an axis at any ratio.
//
//   npp-pictures FORMAT NEW_FORMAT|resize|flip|turn WIDTH HEIGHT NEW_WIDTH NEW_HEIGHT

#include <functional>
#include <map>

#include "npp-rounds.h"

static NppStreamContext context;

// A frame with room for any format, which a function may use as packed pixels or as planes.
struct Frame {
  Npp8u *bytes;
  NppiSize size;
  int w;
  Npp8u *planes[3];
  int strides[3];

  Frame (int width, int height)
      : bytes (random_on_device<Npp8u> (size_t (4) * width * height)), size{ width, height },
        w (width), planes{ bytes, bytes + width * height, bytes + width * height / 4 * 5 }, strides{
          width, width / 2, width / 2
        }
  {
  }
};

using Work = std::function<NppStatus (Frame &, Frame &)>;

static const int order[] = { 2, 1, 0, 3 };

#define PACKED(frame, step) frame.bytes, frame.w *step
#define PLANAR(frame) frame.planes, frame.strides
#define NV12(frame) frame.planes[0], frame.w, frame.planes[1], frame.w
#define CALL(function, ...) \
  [] (Frame &a, Frame &b) { return nppi##function##_Ctx (__VA_ARGS__, context); }

static const std::map<std::string, Work> conversions = {
  { "NV12 RGB", CALL (NV12ToRGB_709CSC_8u_P2C3R, a.planes, a.w, PACKED (b, 3), a.size) },
  { "NV12 I420", CALL (NV12ToYUV420_8u_P2P3R, a.planes, a.w, PLANAR (b), a.size) },
  { "NV12 YUY2", CALL (YCbCr420ToYCbCr422_8u_P2C2R, NV12 (a), PACKED (b, 2), a.size) },
  { "I420 NV12", CALL (YCbCr420_8u_P3P2R, PLANAR (a), NV12 (b), a.size) },
  { "I420 RGB", CALL (YUV420ToRGB_8u_P3C3R, PLANAR (a), PACKED (b, 3), a.size) },
  { "I420 RGBA", CALL (YUV420ToRGB_8u_P3C4R, PLANAR (a), PACKED (b, 4), a.size) },
  { "I420 BGRA", CALL (YUV420ToBGR_8u_P3C4R, PLANAR (a), PACKED (b, 4), a.size) },
  { "YUY2 I420", CALL (YCbCr422ToYCbCr420_8u_C2P3R, PACKED (a, 2), PLANAR (b), a.size) },
  { "YUY2 NV12", CALL (YCbCr422ToYCbCr420_8u_C2P2R, PACKED (a, 2), NV12 (b), a.size) },
  { "YUY2 RGB", CALL (YUV422ToRGB_8u_C2C3R, PACKED (a, 2), PACKED (b, 3), a.size) },
  { "RGB I420", CALL (RGBToYUV420_8u_C3P3R, PACKED (a, 3), PLANAR (b), a.size) },
  { "RGB YUY2", CALL (RGBToYUV422_8u_C3C2R, PACKED (a, 3), PACKED (b, 2), a.size) },
  { "RGB BGRA", CALL (SwapChannels_8u_C3C4R, PACKED (a, 3), PACKED (b, 4), a.size, order, 255) },
  { "BGRA I420", CALL (BGRToYUV420_8u_AC4P3R, PACKED (a, 4), PLANAR (b), a.size) },
  { "BGRA RGB", CALL (SwapChannels_8u_C4C3R, PACKED (a, 4), PACKED (b, 3), a.size, order) },
  { "RGBA BGRA", CALL (SwapChannels_8u_C4R, PACKED (a, 4), PACKED (b, 4), a.size, order) },
};

// Works on each plane of a format whose pixels have @channels samples of the type T.
template <class T, class Resize, class Mirror, class Rotate>
static Work
move_pixels (const std::string &what, int n_planes, int channels, Resize resize, Mirror mirror,
    Rotate rotate)
{
  return [=] (Frame &a, Frame &b) {
    int status = 0;

    for (int i = 0; i < n_planes; i++) {
      const int divisor = i ? 2 : 1, step = channels * sizeof (T);
      const NppiSize from{ a.w / divisor, a.size.height / divisor };
      const NppiSize to{ b.w / divisor, b.size.height / divisor };
      const NppiRect all{ 0, 0, from.width, from.height }, whole{ 0, 0, to.width, to.height };
      const T *in = (const T *) a.bytes + (a.planes[i] - a.bytes);
      T *out = (T *) b.bytes + (b.planes[i] - b.bytes);

      if (what == "resize")
        status |= resize (in, from.width * step, from, all, out, to.width * step, to, whole,
            NPPI_INTER_CUBIC, context);
      else if (what == "flip")
        status |=
            mirror (in, from.width * step, out, to.width * step, from, NPP_VERTICAL_AXIS, context);
      else
        status |= rotate (in, from, from.width * step, all, out, to.width * step, whole, -90.0,
            to.width - 1.0, 0.0, NPPI_INTER_NN, context);
    }
    return NppStatus (status);
  };
}

static Work
find_work (const std::string &format, const std::string &what)
{
#define MOVE(type, planes, channels) \
  move_pixels<Npp##type> (what, planes, channels, nppiResize_##type##_C##channels##R_Ctx, \
      nppiMirror_##type##_C##channels##R_Ctx, nppiRotate_##type##_C##channels##R_Ctx)
  if (conversions.count (format + " " + what))
    return conversions.at (format + " " + what);
  if (format == "I420")
    return MOVE (8u, 3, 1);
  if (format == "I420_10LE")
    return MOVE (16u, 3, 1);
  return format == "RGB" ? MOVE (8u, 1, 3) : MOVE (8u, 1, 4);
}

int
main (int argc, char **argv)
{
  check (argc != 7, "usage: npp-pictures FORMAT WORK WIDTH HEIGHT NEW_WIDTH NEW_HEIGHT");
  const Work work = find_work (argv[1], argv[2]);
  std::vector<Frame> in, out;

  context = make_context ();
  for (int i = 0; i < n_frames; i++) {
    in.emplace_back (std::atoi (argv[3]), std::atoi (argv[4]));
    out.emplace_back (std::atoi (argv[5]), std::atoi (argv[6]));
  }
  serve_rounds ([&] (long frame) { CHECK (work (in[frame % n_frames], out[frame % n_frames])); });
}
