clouds = files('../depth/clouds.c')
plain_tests += {'cloudenc': files('cloudenc.c') + clouds}
device_tests += {
  'cloudfilter': files('cloudfilter.c', 'reference.c') + clouds,
  'cloudplane': files('cloudplane.c', 'reference.c') + clouds,
  'cloudview': files('cloudview.c') + clouds,
}
