subdir('calibration')
sources += files(
  'camera-file.c',
  'camera.c',
  'colmap-images.c',
  'color-input.c',
  'depth-check.c',
  'depth-input.c',
  'depth-label.c',
  'depth-source.c',
  'disparity.c',
  'lens.c',
  'number-lines.c',
  'pose-columns.c',
  'pose-lookup.c',
  'rig-settings.c',
  'rig.c',
  'rigid.c',
  'trajectory.c',
)
sources += embed_kernel.process(kernel_dir / 'camera/survey.cl')
