sources += files('frames.c', 'header.c', 'npydec.c', 'npyenc.c', 'numbers.c', 'reader.c',
  'samples.c', 'timeline.c')
