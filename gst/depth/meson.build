sources += files(
  'aligner.c',
  'depthalign.c',
  'depthfilter.c',
  'depthtocloud.c',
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
