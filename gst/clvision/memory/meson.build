library_sources += files(
  'block-events.c',
  'block-interop.c',
  'block.c',
  'file-header.c',
  'host-wrapper.c',
  'image.c',
  'layout.c',
  'memory-interop.c',
  'memory.c',
  'pool.c',
)
