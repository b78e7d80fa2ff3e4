sources += files(
  'caps.c',
  'color.c',
  'compactor.c',
  'detections.c',
  'fill.c',
  'mask.c',
  'mask-settings.c',
  'matte.c',
  'normals.c',
  'picture.c',
  'regions.c',
  'text-file.c',
)
sources += embed_kernel.process(
  kernel_dir / 'compactor/compact.cl',
  kernel_dir / 'mask/blend.cl',
  kernel_dir / 'mask/matte.cl',
)
