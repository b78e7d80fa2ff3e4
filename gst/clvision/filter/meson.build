library_sources += files(
  'adapter.c',
  'companion.c',
  'crop.c',
  'dmabuf-caps.c',
  'filter-negotiation.c',
  'filter-state.c',
  'filter-stream.c',
  'filter.c',
  'gather.c',
  'input.c',
  'meta-copy.c',
  'neighbours.c',
  'pads.c',
  'settings.c',
  'transform.c',
)
library_sources += embed_kernel.process(
  kernel_dir / 'clvision/repack.cl',
)
