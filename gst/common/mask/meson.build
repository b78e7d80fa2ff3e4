sources += files(
  'branches.c',
  'detections.c',
  'labels.c',
  'mask-settings.c',
  'mask.c',
  'matte.c',
  'regions.c',
)
sources += embed_kernel.process(
  kernel_dir / 'common/mask/blend.cl',
  kernel_dir / 'common/mask/matte.cl',
)
