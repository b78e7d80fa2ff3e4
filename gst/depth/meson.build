subdir('calibration')
sources += files(
  'aligner.c',
  'camera-file.c',
  'camera.c',
  'depth-input.c',
  'depthalign.c',
  'depthfilter.c',
  'depthtocloud.c',
  'disparity.c',
  'number-lines.c',
  'painter.c',
  'poser.c',
  'rig-settings.c',
  'rig.c',
  'rigid.c',
  'shadow-map.c',
  'sight.c',
  'trajectory.c',
  'unprojector.c',
)
sources += embed_kernel.process(kernel_dir / 'depth/depth-filter.cl')
sources += embed_kernel.process(
  kernel_dir / 'depth/align.cl',
  kernel_dir / 'depth/depth.cl',
  kernel_dir / 'depth/sight.cl',
)
