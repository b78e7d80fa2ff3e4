/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The definition of regions and mattes in double precision, written for plainness. */

#pragma once

#include "picture.h"

G_BEGIN_DECLS

#define MASK_MAX_REGIONS 40

/* The properties, with their enums' nicks. */
typedef struct {
  gint n_regions;
  gdouble regions[MASK_MAX_REGIONS][4];
  const gchar *shape;
  gdouble feather;
  const gchar *matte;
  const gchar *matte_channel;
  gboolean invert;
  const ClvPicture *companion;
} Mask;

void mask_apply_to (const Mask *mask, GstElement *element);

/* The mask's value, m, for each sample of @picture. */
ClvPicture *mask_picture (const Mask *mask, const ClvPicture *picture);

G_END_DECLS
