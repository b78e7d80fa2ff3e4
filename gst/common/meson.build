subdir('mask')
subdir('moments')
sources += files(
  'barrier.c',
  'caps.c',
  'compactor.c',
  'detection-notes.c',
  'detection-watch.c',
  'fill.c',
  'hash-table.c',
  'map.c',
  'normals.c',
  'output-caps.c',
  'text-file.c',
)
sources += embed_kernel.process(
  kernel_dir / 'common/compact.cl',
)
