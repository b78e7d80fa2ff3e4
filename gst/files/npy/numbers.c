/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "numbers.h"

#include <math.h>
#include <string.h>

#define SWAPPED_ORDER (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<')
/* This many numbers at a time are put in native byte order, and converted while still in the
 * cache. */
#define BATCH 512

typedef gboolean (*Converter) (gfloat *to, gconstpointer from, gsize count);

static gfloat
half_to_float (guint16 bits)
{
  const guint exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
  gfloat magnitude;

  if (exponent == 0x1f)
    magnitude = fraction ? NAN : INFINITY;
  else if (exponent == 0)
    magnitude = (gfloat) fraction * 0x1p-24F;
  else
    magnitude = (gfloat) (fraction | 0x400) * 0x1p-25F * (gfloat) (1U << exponent);
  return bits & 0x8000 ? -magnitude : magnitude;
}

/* @result is an expression of `number`, and @is_kept one of `number` and `rounded`. */
#define DEFINE_CONVERTER(name, type, result, is_kept) \
  static gboolean name (gfloat *to, gconstpointer from, gsize count) \
  { \
    gboolean all_kept = TRUE; \
    for (gsize i = 0; i < count; i++) { \
      const type number = ((const type *) from)[i]; \
      const gfloat rounded = to[i] = (gfloat) (result); \
      all_kept &= (is_kept); \
    } \
    return all_kept; \
  }
#define DEFINE_INTEGER(type) \
  DEFINE_CONVERTER (from_##type, type, number, (gdouble) rounded == (gdouble) number)
#define DEFINE_FLOAT(name, type, result) \
  DEFINE_CONVERTER (name, type, result, !isinf (rounded) || isinf (result))

DEFINE_INTEGER (gint8)
DEFINE_INTEGER (gint16)
DEFINE_INTEGER (gint32)
DEFINE_INTEGER (gint64)
DEFINE_INTEGER (guint8)
DEFINE_INTEGER (guint16)
DEFINE_INTEGER (guint32)
DEFINE_INTEGER (guint64)
DEFINE_FLOAT (from_bool, guint8, (gfloat) (number != 0))
DEFINE_FLOAT (from_half, guint16, half_to_float (number))
DEFINE_FLOAT (from_float, gfloat, number)
DEFINE_FLOAT (from_double, gdouble, number)
DEFINE_FLOAT (from_long_double, long double, number)

static Converter
find_converter (const GstClvNpyType *type)
{
  /* A file does not say which machine's long double it has, so NumPy too reads it as its own. */
  static const struct {
    gchar kind;
    guint size;
    Converter convert;
  } types[] = { { 'b', 1, from_bool }, { 'i', 1, from_gint8 }, { 'i', 2, from_gint16 },
    { 'i', 4, from_gint32 }, { 'i', 8, from_gint64 }, { 'u', 1, from_guint8 },
    { 'u', 2, from_guint16 }, { 'u', 4, from_guint32 }, { 'u', 8, from_guint64 },
    { 'f', 2, from_half }, { 'f', 4, from_float }, { 'f', 8, from_double },
    { 'f', sizeof (long double), from_long_double } };

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    if (types[i].kind == type->kind && types[i].size == type->size)
      return types[i].convert;
  }
  return NULL;
}

gboolean
gst_clv_npy_type_parse (GstClvNpyType *type, const gchar *descr)
{
  const gchar *name = descr + (*descr && strchr ("<>|=", *descr));
  guint64 size;

  *type = (GstClvNpyType){ .kind = *name };
  if (!*name || !g_ascii_string_to_unsigned (name + 1, 10, 1, sizeof (long double), &size, NULL))
    return FALSE;
  type->size = (guint) size;
  type->is_swapped = *descr == SWAPPED_ORDER && size > 1;
  return find_converter (type) != NULL;
}

void
gst_clv_npy_copy (const GstClvNpyType *type, guint8 *to, const guint8 *from, gsize count)
{
  const guint size = type->size;

  if (!type->is_swapped) {
    memcpy (to, from, count * size);
    return;
  }
  for (gsize i = 0; i < count; i++, to += size, from += size) {
    for (guint byte = 0; byte < size; byte++)
      to[byte] = from[size - 1 - byte];
  }
}

gboolean
gst_clv_npy_to_floats (const GstClvNpyType *type, gfloat *to, const guint8 *from, gsize count)
{
  const Converter convert = find_converter (type);
  _Alignas(long double) guint8 batch[BATCH * sizeof (long double)];
  gboolean all_kept = TRUE;

  for (gsize done = 0; done < count; done += BATCH) {
    const gsize length = MIN (count - done, BATCH);

    gst_clv_npy_copy (type, batch, from + done * type->size, length);
    all_kept &= convert (to + done, batch, length);
  }
  return all_kept;
}

gdouble
gst_clv_npy_to_double (const GstClvNpyType *type, const guint8 *from)
{
  union {
    gint32 i4;
    gint64 i8;
    guint32 u4;
    guint64 u8;
    gfloat f4;
    gdouble f8;
    long double longest;
  } number = { .longest = 0 };

  gst_clv_npy_copy (type, (guint8 *) &number, from, 1);
  if (type->kind == 'i')
    return type->size == 4 ? number.i4 : (gdouble) number.i8;
  if (type->kind == 'u')
    return type->size == 4 ? number.u4 : (gdouble) number.u8;
  return type->size == 4 ? number.f4 : type->size == 8 ? number.f8 : (gdouble) number.longest;
}
