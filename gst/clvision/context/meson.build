library_sources += files(
  'call.c',
  'context-sharing.c',
  'context.c',
  'device.c',
  'engine.c',
  'spread.c',
  'watch.c',
)
