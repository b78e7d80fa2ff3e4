subdir('calibration')
sources += files(
  'aligner.c',
  'camera-file.c',
  'camera.c',
  'color-input.c',
  'depth-input.c',
  'depthalign.c',
  'depthfilter.c',
  'depthtocloud.c',
  'disparity.c',
  'lens.c',
  'number-lines.c',
  'overlap-check.c',
  'pose-lookup.c',
  'rig-settings.c',
  'rig.c',
  'rigid.c',
  'shadow-map.c',
  'trajectory.c',
  'unprojector.c',
)
sources += embed_kernel.process(kernel_dir / 'depth/depth-filter.cl')
sources += embed_kernel.process(
  kernel_dir / 'depth/align.cl',
  kernel_dir / 'depth/depth.cl',
  kernel_dir / 'depth/overlap.cl',
)
