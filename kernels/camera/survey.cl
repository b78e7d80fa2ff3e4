/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gathers the counts that tell the unit of a depth frame. The survey runs once a stream, so one
 * simple program serves every format. */

#include <lanes.cl>

#include "survey.h"

/* Renderers give the background a depth beyond this, whatever their unit. */
#define BACKGROUND 1e9f

kernel void
survey_rows (global const uchar *pixels, global GstClvDepthSurvey *rows, Component picture,
    int sample, float far_limit)
{
  FOR_EACH_RUN (first, y, 1, picture.height)
  {
    GstClvDepthSurvey row = { 0, 0, 0, 0, { 0, 0, 0, 0, 0, 0, 0, 0 } };

    NO_UNROLL
    for (int x = first; x < picture.width; x++) {
      const float raw = load_float (pixels + sample_offset (picture, x, y), sample, 0);

      if (!(raw > 0 && raw < BACKGROUND) || raw == GST_CLV_SATURATED_DEPTH)
        continue;

      const uint word = (uint) raw & 0xffff;
      row.n_depths++;
      row.n_far += raw > far_limit;
      row.has_non_256 |= word % 256;
      row.has_non_257 |= word % 257;
      row.levels[word / 256 / 32] |= 1u << word / 256 % 32;
    }
    rows[y] = row;
  }
}
