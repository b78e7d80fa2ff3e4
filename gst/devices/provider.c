/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:provider-clvisiondeviceprovider
 * @title: clvisiondeviceprovider
 *
 * Lists the OpenCL devices that the elements can use, each with the index that their `device`
 * property takes. gst_device_reconfigure_element() points an element at one.
 *
 * ## Example
 * |[
 * gst-device-monitor-1.0 Compute/OpenCL
 * ]|
 */

#include "provider.h"

#include "clvision/context/device.h"
#include "clvision/filter/filter.h"

/* The classes name no capture or playback device, so that a monitor of such devices starts no
 * OpenCL driver. */
#define DEVICE_CLASSES "Compute/OpenCL"
/* The caps name no media type either, so that a monitor that filters by caps alone lists none of
 * our devices. */
#define DEVICE_MEDIA_TYPE "application/x-opencl-device"

GST_DEBUG_CATEGORY_STATIC (provider_debug);
#define GST_CAT_DEFAULT provider_debug

G_DECLARE_FINAL_TYPE (GstClvListedDevice, gst_clv_listed_device, GST_CLV, LISTED_DEVICE, GstDevice)

struct _GstClvListedDevice {
  GstDevice parent;
  guint index;
};

G_DEFINE_TYPE (GstClvListedDevice, gst_clv_listed_device, GST_TYPE_DEVICE)

static gboolean
reconfigure_element (GstDevice *device, GstElement *element)
{
  /* A running stream keeps its device. */
  if (!GST_CLV_IS_FILTER (element) || GST_STATE (element) > GST_STATE_READY)
    return FALSE;

  g_autofree gchar *index = g_strdup_printf ("%u", GST_CLV_LISTED_DEVICE (device)->index);
  g_object_set (element, "device", index, NULL);
  return TRUE;
}

static void
gst_clv_listed_device_class_init (GstClvListedDeviceClass *klass)
{
  GST_DEVICE_CLASS (klass)->reconfigure_element = reconfigure_element;
}

static void
gst_clv_listed_device_init (GstClvListedDevice *self)
{
}

static GstDevice *
listed_device_new (const GstClvDeviceInfo *info, guint index)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (DEVICE_MEDIA_TYPE);
  g_autoptr (GstStructure) properties = gst_structure_new_empty ("clvision-device");

  gst_structure_set (properties, "index", G_TYPE_UINT, index, NULL);
  gst_structure_set (properties, "type", G_TYPE_STRING, gst_clv_device_info_get_kind (info), NULL);
  gst_structure_set (properties, "driver", G_TYPE_STRING, info->driver, NULL);
  gst_structure_set (properties, "compute-units", G_TYPE_UINT, info->compute_units, NULL);
  gst_structure_set (properties, "memory", G_TYPE_UINT64, info->global_memory, NULL);

  GstClvListedDevice *device = g_object_new (gst_clv_listed_device_get_type (), "display-name",
      info->name, "device-class", DEVICE_CLASSES, "caps", caps, "properties", properties, NULL);
  device->index = index;
  return GST_DEVICE (device);
}

G_DECLARE_FINAL_TYPE (
    GstClvDeviceProvider, gst_clv_device_provider, GST_CLV, DEVICE_PROVIDER, GstDeviceProvider)

struct _GstClvDeviceProvider {
  GstDeviceProvider parent;
};

G_DEFINE_TYPE (GstClvDeviceProvider, gst_clv_device_provider, GST_TYPE_DEVICE_PROVIDER)
GST_DEVICE_PROVIDER_REGISTER_DEFINE (clvisiondeviceprovider, "clvisiondeviceprovider",
    GST_RANK_MARGINAL, gst_clv_device_provider_get_type ())

static GList *
probe (GstDeviceProvider *provider)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) infos = gst_clv_device_list (&error);
  GList *devices = NULL;

  if (!infos) {
    GST_WARNING_OBJECT (provider, "%s", error->message);
    return NULL;
  }
  for (guint i = 0; i < infos->len; i++)
    devices =
        g_list_append (devices, listed_device_new (&g_array_index (infos, GstClvDeviceInfo, i), i));
  return devices;
}

static void
gst_clv_device_provider_class_init (GstClvDeviceProviderClass *klass)
{
  GstDeviceProviderClass *provider_class = GST_DEVICE_PROVIDER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (provider_debug, "clvisiondeviceprovider", 0, "OpenCL device provider");
  provider_class->probe = probe;
  gst_device_provider_class_set_static_metadata (provider_class, "OpenCL device provider",
      DEVICE_CLASSES, "Lists the OpenCL devices that the clvision elements can use",
      GST_CLV_AUTHOR);
}

static void
gst_clv_device_provider_init (GstClvDeviceProvider *self)
{
}
