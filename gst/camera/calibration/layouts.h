/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The layouts of calibration files. To add one, write its function in a file of its own, and give
 * it a row in layouts.c. */

#pragma once

#include "camera-list.h"

G_BEGIN_DECLS

/* Tries each layout in turn, and gives the cameras of the first that finds any. The list is never
 * empty. */
GstClvCameraList *gst_clv_list_cameras (
    const GstClvDocuments *documents, gboolean rectified, GError **error);

/* Each adds the cameras of one @document to @list, or nothing if @document has another layout. */
void gst_clv_list_azure (GstClvCameraList *list, const GstClvNode *document);
void gst_clv_list_kitti (GstClvCameraList *list, const GstClvNode *document);
void gst_clv_list_middlebury (GstClvCameraList *list, const GstClvNode *document);
void gst_clv_list_oak (GstClvCameraList *list, const GstClvNode *document);
void gst_clv_list_orb_slam (GstClvCameraList *list, const GstClvNode *document);
void gst_clv_list_orbbec (GstClvCameraList *list, const GstClvNode *document);
void gst_clv_list_ost (GstClvCameraList *list, const GstClvNode *document);
void gst_clv_list_projections (GstClvCameraList *list, const GstClvNode *document);
void gst_clv_list_realsense (GstClvCameraList *list, const GstClvNode *document);
void gst_clv_list_rs_enumerate (GstClvCameraList *list, const GstClvNode *document);
void gst_clv_list_zed (GstClvCameraList *list, const GstClvNode *document);
/* Matrices and named numbers in any section. Other layouts build on it. */
void gst_clv_list_general (GstClvCameraList *list, const GstClvNode *document);

G_END_DECLS
