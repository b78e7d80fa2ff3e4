/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the surface in a volume, on the device. kernels/surface/mesh.cl describes the method. */

#pragma once

#include "volume.h"

G_BEGIN_DECLS

typedef struct _GstClvMesher GstClvMesher;

GstClvMesher *gst_clv_mesher_new (GstClvEngine *engine, GError **error);
void gst_clv_mesher_free (GstClvMesher *mesher);

/* Finds the surface that @min_frames have seen, and waits for its size. */
gboolean gst_clv_mesher_find (GstClvMesher *mesher, const GstClvVolume *volume, guint min_frames,
    guint64 *n_vertices, guint64 *n_triangles, GError **error);

/* Writes the surface that _find() found to @block, which must have room for it. @volume must not
 * have changed since. @layout chooses a mesh or a compact cloud of the vertices. */
gboolean gst_clv_mesher_write (GstClvMesher *mesher, const GstClvVolume *volume,
    const GstClvLayout *layout, GstClvBlock *block, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvMesher, gst_clv_mesher_free)

G_END_DECLS
