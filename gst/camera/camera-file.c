/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "camera-file.h"

#include "camera/calibration/layouts.h"

gboolean
gst_clv_name_file_in_error (GError **error, const gchar *title)
{
  if (error && *error) {
    g_autoptr (GError) cause = g_steal_pointer (error);

    g_set_error (error, cause->domain, cause->code, "Cannot use %s: %s%s", title, cause->message,
        g_str_has_suffix (cause->message, "\n") ? "" : ".");
  }
  return FALSE;
}

gchar *
gst_clv_title_new (const gchar *property, const gchar *value)
{
  g_autofree gchar *shown = g_utf8_make_valid (value, -1);

  return g_strdup_printf ("%s=%s", property, shown);
}

gboolean
gst_clv_camera_file_load (
    GstClvCameraFile *file, const gchar *property, const gchar *path, GError **error)
{
  if (g_strcmp0 (file->path, path) == 0)
    return TRUE;

  gst_clv_camera_file_clear (file);
  file->title = gst_clv_title_new (property, path);
  file->documents = gst_clv_documents_load (path, error);
  if (!file->documents)
    return gst_clv_name_file_in_error (error, file->title);
  file->path = g_strdup (path);
  return TRUE;
}

void
gst_clv_camera_file_borrow (GstClvCameraFile *file, GstClvDocuments *documents, const gchar *title)
{
  if (file->documents == documents && !file->path)
    return;

  gst_clv_camera_file_clear (file);
  file->documents = documents ? gst_clv_documents_ref (documents) : NULL;
  file->title = g_strdup (title);
}

static gboolean
is_same_choice (const GstClvCameraChoice *a, const GstClvCameraChoice *b)
{
  return g_strcmp0 (a->name, b->name) == 0 && a->rectified == b->rectified &&
      a->width == b->width && a->height == b->height && a->cropped == b->cropped;
}

gboolean
gst_clv_camera_file_choose (
    GstClvCameraFile *file, const GstClvCameraChoice *choice, GError **error)
{
  if (!file->documents || (file->has_chosen && is_same_choice (&file->choice, choice)))
    return TRUE;

  g_free (file->name);
  file->choice = *choice;
  file->choice.name = file->name = g_strdup (choice->name);
  file->has_chosen = gst_clv_calibration_read (&file->calibration, file->documents, choice, error);
  return file->has_chosen || gst_clv_name_file_in_error (error, file->title);
}

void
gst_clv_camera_file_copy (GstClvCameraFile *file, const GstClvCameraFile *model)
{
  gst_clv_camera_file_clear (file);
  gst_clv_camera_file_borrow (file, model->documents, model->title);
  file->calibration = model->calibration;
  file->choice = model->choice;
  file->choice.name = file->name = g_strdup (model->name);
  file->has_chosen = model->has_chosen;
}

void
gst_clv_camera_file_clear (GstClvCameraFile *file)
{
  g_clear_pointer (&file->documents, gst_clv_documents_unref);
  g_free (file->title);
  g_free (file->path);
  g_free (file->name);
  *file = (GstClvCameraFile){ 0 };
}

static GstClvDocuments *
parse_attachment (GstBuffer *buffer)
{
  GstMapInfo map;

  if (!buffer || !gst_buffer_map (buffer, &map, GST_MAP_READ))
    return NULL;

  g_autoptr (GstClvDocuments) documents =
      map.size > 0 ? gst_clv_documents_parse ((const gchar *) map.data, map.size, NULL) : NULL;
  gst_buffer_unmap (buffer, &map);

  g_autoptr (GstClvCameraList) list =
      documents ? gst_clv_list_cameras (documents, FALSE, NULL) : NULL;
  return list ? g_steal_pointer (&documents) : NULL;
}

GstClvDocuments *
gst_clv_find_attached_calibration (const GstTagList *tags)
{
  GstClvDocuments *documents = NULL;

  for (guint i = 0; !documents && i < gst_tag_list_get_tag_size (tags, GST_TAG_ATTACHMENT); i++) {
    g_autoptr (GstSample) sample = NULL;

    if (gst_tag_list_get_sample_index (tags, GST_TAG_ATTACHMENT, i, &sample))
      documents = parse_attachment (gst_sample_get_buffer (sample));
  }
  return documents;
}
