/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The effects of examples/effects. Their text is compiled into the plugin, so it needs no path. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The text of the effect whose file is called @name, or NULL. */
const gchar *gst_clv_shipped_effect_find (const gchar *name);
/* The effects' names, for a message. */
gchar *gst_clv_shipped_effects_list (void);

G_END_DECLS
