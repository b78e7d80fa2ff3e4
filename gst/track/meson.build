sources += files(
  'alignment.c',
  'depthtrack.c',
  'matcher.c',
  'pose-writer.c',
  'pyramid.c',
  'tracker.c',
)
sources += embed_kernel.process(
  kernel_dir / 'track/first-level.cl',
  kernel_dir / 'track/matches.cl',
  kernel_dir / 'track/pyramid.cl',
)
