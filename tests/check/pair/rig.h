/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A clpair behind two queues, fed from scripts. */

#pragma once

#include "support.h"

G_BEGIN_DECLS

#define PATIENCE (60 * GST_SECOND)
#define RIG_CAPS "video/x-raw,format=GRAY8,width=4,height=1"

typedef struct {
  GstHarness *sink; /* Also has the output. */
  GstHarness *companion;
  GstElement *pair;
} Rig;

Rig rig_new (const gchar *properties);
void rig_clear (Rig *rig);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

/* Sends the words of @script, whose times are in milliseconds:
 *   40, 40+20, -     a frame: its PTS, and a duration; or no time
 *   d40              a frame with a DTS only
 *   gap40+20         a gap event
 *   @25, @25x8       caps: the frame rate, and a width
 *   seg40            a segment that starts there
 *   tag, eos
 * A frame's offset is its number, counted from 0. */
void rig_feed (GstHarness *input, const gchar *script);

/* Waits for one pair, and checks its "frame:companion" numbers. */
void rig_expect_pair (Rig *rig, const gchar *numbers);

/* Waits for EOS, and returns the numbers of the pairs that were not yet pulled. */
gchar *rig_collect (Rig *rig);

guint64 rig_count (Rig *rig, const gchar *property);

/* The text of the next message of @type, or NULL if none comes in time. */
gchar *pop_message_text (GstElement *top, GstMessageType type, GstClockTime timeout);

/* Fails the test unless the next message of @type contains @part. */
void expect_message (GstElement *top, GstMessageType type, const gchar *part);

/* Has @pad answer as an element that reads any video companion does. */
void rig_pose_as_reader (GstPad *pad);

/* Both give 0 without caps. */
gint width_of (const GstCaps *caps);
gint rig_get_width (GstElement *element, const gchar *pad_name);

void add_fork_tests (TCase *test_case);
void add_matching_tests (TCase *test_case);
void add_model_tests (TCase *test_case);
void add_negotiation_tests (TCase *test_case);
void add_seeking_tests (TCase *test_case);
void add_streaming_tests (TCase *test_case);

G_END_DECLS
