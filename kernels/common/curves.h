/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The transfer curves between light and signal. Light is counted in ordinary whites. */

#ifndef CLV_CURVES_H
#define CLV_CURVES_H

/* In cd/m², by ITU-R BT.2408. */
#define GST_CLV_WHITE 203
#define GST_CLV_HLG_PEAK 1000
#define GST_CLV_PQ_PEAK 10000

/* SMPTE ST 2084. */
#define GST_CLV_PQ_M1 (2610 / 16384.0f)
#define GST_CLV_PQ_M2 (2523 / 32.0f)
#define GST_CLV_PQ_C1 (3424 / 4096.0f)
#define GST_CLV_PQ_C2 (2413 / 128.0f)
#define GST_CLV_PQ_C3 (2392 / 128.0f)

typedef enum {
  GST_CLV_CURVE_GAMMA, /* 2.4 */
  GST_CLV_CURVE_SRGB,
  GST_CLV_CURVE_LINEAR,
  GST_CLV_CURVE_PQ,
  GST_CLV_CURVE_HLG,
} GstClvCurve;

#endif
