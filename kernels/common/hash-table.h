/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the hash table's kernels report to the host. */

#ifndef CLV_HASH_TABLE_H
#define CLV_HASH_TABLE_H

/* A bit of the error flags. The table's user may define the other bits. */
#define GST_CLV_HAS_ENDLESS_SEARCH 2

#endif
