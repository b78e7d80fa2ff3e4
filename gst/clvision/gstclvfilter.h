/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:gstclvfilter
 * @title: GstClvFilter
 * @short_description: The base class of OpenCL elements
 *
 * The base class opens the device, negotiates pools, transfers frames, and has the properties
 * `device`, `device-name` and `stats`. Frames stay on the device between its subclasses.
 *
 * A subclass adds the pad templates "sink" and "src", declares its properties as settings, and
 * enqueues kernels in #GstClvFilterClass.process. A subclass that overrides a method of
 * #GstBaseTransformClass must chain up.
 *
 * Settings are properties that are stored in a structure of the subclass's own. In its class_init
 * function, the subclass sets #GstClvFilterClass.settings_size and calls
 * gst_clv_filter_class_add_setting() for each field. Each frame sees one consistent copy of the
 * structure through gst_clv_filter_get_settings(), so the subclass needs no lock.
 *
 * A video filter that keeps nothing from one frame to the next should drop late frames, by calling
 * gst_base_transform_set_qos_enabled() in its instance's init function.
 */

#pragma once

#include <gst/base/gstbasetransform.h>
#include <gst/clvision/gstclvblock.h>
#include <gst/clvision/gstclvlayout.h>

G_BEGIN_DECLS

#define GST_TYPE_CLV_FILTER (gst_clv_filter_get_type ())
#define GST_CLV_FILTER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CLV_FILTER, GstClvFilter)
#define GST_CLV_FILTER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CLV_FILTER, GstClvFilterClass)
#define GST_CLV_FILTER_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CLV_FILTER, GstClvFilterClass)
#define GST_CLV_IS_FILTER(object) G_TYPE_CHECK_INSTANCE_TYPE (object, GST_TYPE_CLV_FILTER)

typedef struct _GstClvFilter GstClvFilter;
typedef struct _GstClvFilterClass GstClvFilterClass;
typedef struct _GstClvFilterPrivate GstClvFilterPrivate;

/**
 * GstClvFrame:
 * @buffer: the buffer, for its timestamps, flags and metas. Do not map it.
 * @block: the buffer's bytes, to pass to kernels
 * @layout: where the samples lie in @block. Arrays and clouds start at a multiple of 16 bytes,
 *   every row of video starts at a multiple of 4, and no stride is negative.
 *
 * A buffer as kernels see it. The base class owns the frame and its members, which are valid during
 * one call of #GstClvFilterClass.process. Never write to an input's block, which may be the memory
 * of upstream or of the application.
 *
 * Since: 0.2
 */
typedef struct {
  GstBuffer *buffer;
  GstClvBlock *block;
  GstClvLayout layout;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstClvFrame;

/**
 * GST_CLV_FLOW_HELD_BACK:
 *
 * The result of #GstClvFilterClass.process for an input that gives no output. The base class sends
 * a gap event downstream in place of the output.
 *
 * Since: 0.2
 */
#define GST_CLV_FLOW_HELD_BACK GST_BASE_TRANSFORM_FLOW_DROPPED

/**
 * GST_CLV_PARAM_SETTING:
 *
 * The usual flags of a setting's #GParamSpec.
 *
 * Since: 0.2
 */
#define GST_CLV_PARAM_SETTING ((GParamFlags) (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS))

/**
 * GST_CLV_PARAM_CHANGES_CAPS:
 *
 * A further flag, for a setting that the output's caps depend on. When the setting changes, the
 * caps are negotiated again before the next frame.
 *
 * Since: 0.2
 */
#define GST_CLV_PARAM_CHANGES_CAPS ((GParamFlags) (GST_PARAM_USER_SHIFT))

/**
 * GstClvFilter:
 *
 * The instance structure, which has no public members.
 *
 * Since: 0.2
 */
struct _GstClvFilter {
  GstBaseTransform parent;

  /*< private >*/
  GstClvFilterPrivate *priv;
  gpointer _gst_reserved[GST_PADDING];
};

/**
 * GstClvFilterClass:
 * @parent_class: the parent class
 * @settings_size: the size of the subclass's structure of settings, or 0 if it has none
 * @analyzes: whether the element only reads frames, and passes them on untouched. The argument
 *   `out` of each method is then %NULL.
 * @companion_caps: a static caps string for the companions that the element reads, or %NULL if it
 *   reads none. A companion is the second frame that `clpair` attaches to a buffer. The base class
 *   removes it from the output, unless @keeps_companion is set.
 * @format_advice: a static sentence that says what to do about input that the sink pad's template
 *   does not allow. It ends the error message. %NULL advises `videoconvert`.
 * @keeps_companion: whether a companion that the element has read stays on the frame, for a later
 *   element. Since: 0.3
 *
 * Only #GstClvFilterClass.process is required. The base class posts a method's error on the bus, so
 * the message should name the cause and the remedy. Arguments are valid only during the call.
 *
 * Since: 0.2
 */
struct _GstClvFilterClass {
  GstBaseTransformClass parent_class;

  gsize settings_size;
  gboolean analyzes;
  const gchar *companion_caps;
  const gchar *format_advice;

  /**
   * GstClvFilterClass::configure:
   * @self: the element
   * @in: the layout of the sink pad's caps
   * @out: (nullable): the layout of the source pad's caps
   * @error: return location for an error
   *
   * Checks the settings, and builds kernels and tables. While a setting is animated, the method
   * runs for every frame, so rebuild only the parts that have changed.
   *
   * Called on the streaming thread before the first frame, and before each frame whose caps or
   * settings differ from those of the previous frame.
   *
   * Returns: %FALSE if @error was set
   *
   * Since: 0.2
   */
  gboolean (*configure) (
      GstClvFilter *self, const GstClvLayout *in, const GstClvLayout *out, GError **error);

  /**
   * GstClvFilterClass::process:
   * @self: the element
   * @in: the input
   * @companion: (nullable): the frame that `clpair` has attached, whose caps can change from frame
   *   to frame; %NULL if the input has no companion or the element does not want it
   * @out: (nullable): the output, which has the default strides of its caps. The kernels must write
   *   all of its samples. A compact cloud has room for every point; lower `out->layout.size` to the
   *   bytes that are used.
   * @error: return location for an error
   *
   * Enqueues the kernels of one frame, and need not wait for them.
   *
   * Called on the streaming thread.
   *
   * Returns: %GST_FLOW_OK, %GST_CLV_FLOW_HELD_BACK, or %GST_FLOW_ERROR with @error set
   *
   * Since: 0.2
   */
  GstFlowReturn (*process) (GstClvFilter *self, const GstClvFrame *in, const GstClvFrame *companion,
      GstClvFrame *out, GError **error);

  /**
   * GstClvFilterClass::flush:
   * @self: the element
   *
   * Forgets the state that earlier frames have built up, since the next frame does not follow them,
   * as after a seek.
   *
   * Called for a FLUSH_STOP event with the stream lock held, so never during a frame.
   *
   * Since: 0.2
   */
  void (*flush) (GstClvFilter *self);

  /**
   * GstClvFilterClass::release:
   * @self: the element
   *
   * Frees the subclass's kernels and blocks, sets their pointers to %NULL, and forgets the stream.
   * They cannot serve the next stream, which has another engine. The method is also called for a
   * stream that had no frame.
   *
   * Called on the thread that changes the state, once streaming has stopped.
   *
   * Since: 0.2
   */
  void (*release) (GstClvFilter *self);

  /**
   * GstClvFilterClass::map_caps:
   * @self: the element
   * @direction: the direction of the pad that has @caps
   * @caps: (transfer none): caps that need not be fixed
   * @settings: the subclass's structure of settings. Read this one, not that of
   *   gst_clv_filter_get_settings().
   *
   * Gives the other pad's caps that go with @caps, the preferred ones first. The base class narrows
   * the result to the other pad's template. Without this method both pads have the same caps.
   *
   * Called from any thread.
   *
   * Returns: (transfer full): the caps
   *
   * Since: 0.2
   */
  GstCaps *(*map_caps) (
      GstClvFilter *self, GstPadDirection direction, GstCaps *caps, gconstpointer settings);

  /**
   * GstClvFilterClass::check_format:
   * @self: the element
   * @caps: (transfer none): fixed caps that the sink pad's template allows
   * @error: (nullable): return location for an error
   *
   * Refuses input that the pad template allows but the element cannot take, and says why in @error.
   *
   * Called from any thread.
   *
   * Returns: %FALSE if @error was set
   *
   * Since: 0.2
   */
  gboolean (*check_format) (GstClvFilter *self, GstCaps *caps, GError **error);

  /**
   * GstClvFilterClass::skips:
   * @self: the element
   * @buffer: (transfer none): the input
   *
   * Says whether @buffer can go downstream unchanged, with no upload and no call of
   * #GstClvFilterClass.process. Unless the class sets `analyzes`, the base class still processes a
   * frame whose strides downstream cannot take. Change no state in this method; do so in
   * #GstClvFilterClass.begin_frame.
   *
   * Called on the streaming thread for each frame, after any #GstClvFilterClass.configure.
   *
   * Returns: whether to pass @buffer on unchanged
   *
   * Since: 0.2
   */
  gboolean (*skips) (GstClvFilter *self, GstBuffer *buffer);

  /**
   * GstClvFilterClass::moves_pixels:
   * @self: the element
   *
   * Says whether the element moves pixels, as a flip or a scale does. The base class then drops the
   * metas that hold positions, unless the subclass's #GstBaseTransformClass.transform_meta moves
   * them. Without this method no pixel moves.
   *
   * Called on the streaming thread for each frame, after any #GstClvFilterClass.configure.
   *
   * Returns: whether the output's pixels lie elsewhere than the input's
   *
   * Since: 0.2
   */
  gboolean (*moves_pixels) (GstClvFilter *self);

  /**
   * GstClvFilterClass::wants_companion:
   * @settings: the subclass's structure of settings
   *
   * Says whether the element reads the companion with these @settings. A companion that is not
   * wanted passes on to a later element. Without this method, a class that has `companion_caps`
   * always reads the companion.
   *
   * Called from any thread, perhaps with the object lock held.
   *
   * Returns: whether @settings ask for the companion
   *
   * Since: 0.2
   */
  gboolean (*wants_companion) (gconstpointer settings);

  /**
   * GstClvFilterClass::setting_stored:
   * @self: the element
   * @settings: the settings of the next frame, which the method may change
   * @pspec: the property that has just been stored in @settings
   *
   * Lets one setting imply another. The base class emits #GObject::notify for each setting that the
   * method changes.
   *
   * Called on the thread that sets the property, with the object lock held.
   *
   * Since: 0.2
   */
  void (*setting_stored) (GstClvFilter *self, gpointer settings, const GParamSpec *pspec);

  /*< private >*/
  GArray *settings;

  /*< public >*/
  /**
   * GstClvFilterClass::begin_frame:
   * @self: the element
   * @buffer: (transfer none): the input
   * @error: return location for an error
   *
   * Does the work that is needed even for a frame that #GstClvFilterClass.skips then passes on,
   * such as counting the frame.
   *
   * Called on the streaming thread for each frame, after any #GstClvFilterClass.configure and
   * before #GstClvFilterClass.skips.
   *
   * Returns: %FALSE if @error was set
   *
   * Since: 0.3
   */
  gboolean (*begin_frame) (GstClvFilter *self, GstBuffer *buffer, GError **error);

  gboolean keeps_companion;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING_LARGE - 2];
};

GType gst_clv_filter_get_type (void);

/**
 * gst_clv_filter_class_add_setting:
 * @klass: the subclass
 * @pspec: (transfer floating): the property
 * @offset: the offset of the property's field in the structure of settings, as from
 *   G_STRUCT_OFFSET()
 *
 * Installs a property that may change while playing, and takes effect between two frames. The field
 * starts at the default of @pspec. The property is controllable unless it is a string or an array.
 *
 * The field's type follows @pspec: a #gboolean, an integer of 32 or 64 bits, a #gfloat, a #gdouble,
 * an enum, flags, a string (%NULL if unset) or, for a #GstValueArray of doubles, a pointer to a
 * #GArray of #gdouble (never %NULL). The base class owns the strings and arrays.
 *
 * Call it from the subclass's class_init function.
 *
 * Since: 0.2
 */
void gst_clv_filter_class_add_setting (GstClvFilterClass *klass, GParamSpec *pspec, gsize offset);

/**
 * gst_clv_filter_set_setting:
 * @object: the element
 * @id: the property's id, which is 65536 or more for a setting
 * @value: the property's new value
 * @pspec: the property
 *
 * Stores a setting. Only a subclass that overrides #GObjectClass.set_property needs this function.
 * The override calls it for every id that the subclass does not handle itself.
 *
 * May be called from any thread, without the object lock.
 *
 * Since: 0.2
 */
void gst_clv_filter_set_setting (GObject *object, guint id, const GValue *value, GParamSpec *pspec);

/**
 * gst_clv_filter_get_setting:
 * @object: the element
 * @id: the property's id, which is 65536 or more for a setting
 * @value: where to store the property's value
 * @pspec: the property
 *
 * The counterpart of gst_clv_filter_set_setting(), for a #GObjectClass.get_property.
 *
 * May be called from any thread, without the object lock.
 *
 * Since: 0.2
 */
void gst_clv_filter_get_setting (GObject *object, guint id, GValue *value, GParamSpec *pspec);

/**
 * gst_clv_filter_get_settings:
 * @self: the element
 *
 * Call it on the streaming thread.
 *
 * Returns: (transfer none): the subclass's structure of settings for the current frame, which is
 *   valid until the next frame
 *
 * Since: 0.2
 */
gconstpointer gst_clv_filter_get_settings (GstClvFilter *self);

/**
 * gst_clv_filter_get_engine:
 * @self: the element
 *
 * Call it on the streaming thread, or in #GstClvFilterClass.release.
 *
 * Returns: (transfer none): the engine of the current stream, which is valid from the first
 *   #GstClvFilterClass.configure until #GstClvFilterClass.release returns
 *
 * Since: 0.2
 */
GstClvEngine *gst_clv_filter_get_engine (GstClvFilter *self);

/**
 * gst_clv_flow:
 * @succeeded: %FALSE if an error was set
 *
 * May be called from any thread.
 *
 * Returns: %GST_FLOW_OK if @succeeded, and otherwise %GST_FLOW_ERROR. A #GstClvFilterClass.process
 *   can return this for its last launch.
 *
 * Since: 0.2
 */
static inline GstFlowReturn
gst_clv_flow (gboolean succeeded)
{
  return succeeded ? GST_FLOW_OK : GST_FLOW_ERROR;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvFilter, gst_object_unref)

G_END_DECLS
