sources += files(
  'aligner.c',
  'color-input.c',
  'depth-input.c',
  'depthalign.c',
  'depthfilter.c',
  'depthtocloud.c',
  'disparity.c',
  'overlap-check.c',
  'shadow-map.c',
  'unprojector.c',
)
sources += embed_kernel.process(
  kernel_dir / 'depth/align.cl',
  kernel_dir / 'depth/depth.cl',
  kernel_dir / 'depth/depth-filter.cl',
  kernel_dir / 'depth/overlap.cl',
)
