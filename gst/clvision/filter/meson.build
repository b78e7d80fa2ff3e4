library_sources += files(
  'companion.c',
  'filter-negotiation.c',
  'filter-state.c',
  'filter-stream.c',
  'filter.c',
  'gather.c',
  'input.c',
  'neighbours.c',
  'pads.c',
  'settings.c',
  'transform.c',
)
library_sources += embed_kernel.process(
  kernel_dir / 'clvision/repack.cl',
)
