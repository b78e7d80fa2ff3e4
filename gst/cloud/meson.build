sources += files(
  'cloudfilter.c',
  'cloudview.c',
  'framing.c',
  'map.c',
  'selection.c',
  'voxels.c',
)
sources += embed_kernel.process(
  kernel_dir / 'cloud/cloudview.cl',
  kernel_dir / 'cloud/select.cl',
  kernel_dir / 'cloud/voxels.cl',
)
