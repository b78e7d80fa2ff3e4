/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The layout of a PLY or PCD file's body, as its header gives it. The body is a series of tables,
 * and one of the tables holds the points. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* What a field means. The three roles of a position, a normal or a colour are consecutive. */
typedef enum {
  GST_CLV_ROLE_X,
  GST_CLV_ROLE_NORMAL_X = 3,
  GST_CLV_ROLE_RED = 6,
  GST_CLV_ROLE_PACKED_COLOR = 9, /* Four bytes: B, G, R and one more. */
  GST_CLV_ROLE_NONE,
} GstClvRole;

typedef struct {
  gchar kind; /* As in PCD: F for floats, I for signed integers and U for unsigned ones. */
  guint size;
} GstClvNumberType;

typedef struct {
  gchar *name;
  GstClvNumberType type;
  guint count;                  /* Of its numbers, unless it is a list. */
  GstClvNumberType length_type; /* A list starts with its length. The size is 0 for other fields. */
  GstClvRole role;
} GstClvField;

typedef struct {
  gchar *name;
  guint64 count; /* Of its records. */
  GArray *fields;
} GstClvTable;

typedef enum {
  GST_CLV_ENCODING_UNKNOWN,
  GST_CLV_ENCODING_TEXT,
  GST_CLV_ENCODING_LITTLE_ENDIAN,
  GST_CLV_ENCODING_BIG_ENDIAN,
  GST_CLV_ENCODING_COMPRESSED, /* Little-endian, field after field, packed with LZF. */
} GstClvEncoding;

/* Starts as zeros. */
typedef struct {
  GstClvEncoding encoding;
  GPtrArray *tables;
  GstClvTable *points;
  guint64 width, height; /* Of an organized cloud. */
  guint seen_keys;       /* The format defines the bits. 0 until a line has shown the format. */
  gboolean is_complete;

  /* From gst_clv_file_layout_assign_roles(). NULL where the points have no such field. */
  const GstClvField *by_role[GST_CLV_ROLE_NONE];
} GstClvFileLayout;

/* A format of files. Its errors give the cause and the remedy. */
typedef struct {
  const gchar *name;
  const gchar *media_type;
  /* Whether @bytes start a header. 4 KiB are enough to tell. */
  gboolean (*starts_file) (const gchar *bytes, gsize size);
  /* Takes the next line of a header, as at least one word. The last sets @layout->is_complete. */
  gboolean (*read_line) (GstClvFileLayout *layout, gchar **words, guint n_words, GError **error);
} GstClvCloudFormat;

#define GST_CLV_BYTE_ORDER_MARK "\xef\xbb\xbf"

#define GST_CLV_FIELD_AT(table, index) (&g_array_index ((table)->fields, GstClvField, index))

GstClvTable *gst_clv_file_layout_add_table (GstClvFileLayout *layout, const gchar *name);
/* The new field is one float. The pointer is valid until another field is added. */
GstClvField *gst_clv_table_add_field (GstClvTable *table, const gchar *name);

/* Fails unless the points have three coordinates. */
gboolean gst_clv_file_layout_assign_roles (GstClvFileLayout *layout, GError **error);
/* The names of the fields and tables that a cloud has no place for, or NULL. */
gchar *gst_clv_file_layout_list_left_out (const GstClvFileLayout *layout);
/* The fewest bytes that can follow the header. */
gdouble gst_clv_file_layout_get_least_size (const GstClvFileLayout *layout);
/* The bytes of a binary record whose lists are empty. */
guint64 gst_clv_table_get_record_size (const GstClvTable *table);
void gst_clv_file_layout_clear (GstClvFileLayout *layout);

gboolean gst_clv_parse_count (const gchar *word, guint64 max, guint64 *count, GError **error);
/* Sets an error that is valid UTF-8, whatever bytes of the file it quotes. Returns FALSE. */
gboolean gst_clv_cloud_file_refuse (GError **error, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

G_END_DECLS
