/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the tests of clprogram share. */

#pragma once

#include "picture.h"

G_BEGIN_DECLS

#define EFFECT(body) "float4 effect (Frame f, int2 at) { " body " }"
#define INVERT EFFECT ("return 1 - pixel_at (f.input, at);")

typedef struct {
  GstHarness *harness;
  GstElement *element;
  GstClockTime time; /* Of the next frame. */
} Rig;

/* A clprogram with @properties and @source, which may be NULL. */
Rig rig_new (const gchar *properties, const gchar *source);
void rig_clear (Rig *rig);

/* The same arguments give the same picture. */
ClvPicture *random_picture (const gchar *format, gint width, gint height);

/* Sends the caps and the frame. @companion may be NULL. */
GstFlowReturn rig_push (
    Rig *rig, const ClvPicture *input, const ClvPicture *companion, gint padding);
/* What @input becomes when downstream asks for the caps of @like. */
ClvPicture *rig_process (
    Rig *rig, const ClvPicture *input, const ClvPicture *companion, const ClvPicture *like);

/* Fails unless the next message of @type holds each of the texts that follow, up to a NULL. */
void rig_expect_message (Rig *rig, GstMessageType type, ...) G_GNUC_NULL_TERMINATED;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

G_END_DECLS
