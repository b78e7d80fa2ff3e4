sources += files(
  'cloudfilter.c',
  'cloudplane.c',
  'cloudview.c',
  'framing.c',
  'outliers.c',
  'plane-finder.c',
  'plane.c',
  'selection.c',
  'voxels.c',
)
sources += embed_kernel.process(
  kernel_dir / 'cloud/cloudview.cl',
  kernel_dir / 'cloud/outliers.cl',
  kernel_dir / 'cloud/plane.cl',
  kernel_dir / 'cloud/select.cl',
  kernel_dir / 'cloud/voxels.cl',
)
