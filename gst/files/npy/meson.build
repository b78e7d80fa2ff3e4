sources += files('consumers.c', 'frames.c', 'header.c', 'npydec.c', 'npyenc.c', 'numbers.c', 'reader.c',
  'rounding.c', 'samples.c', 'timeline.c')
