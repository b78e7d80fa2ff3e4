/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How the normals of a cloud follow its points. */

#pragma once

#include "clvision/filter/transform.h"

G_BEGIN_DECLS

/* A positive multiple of the inverse transpose of @transform, which keeps normals upright on a
 * stretched surface, and on the same side of a mirrored one. */
GstClvAffine gst_clv_affine_for_normals (const GstClvTransform *transform);

G_END_DECLS
