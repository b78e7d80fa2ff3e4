sources += files(
  'analyzer.c',
  'gram.c',
  'moments.c',
  'partial.c',
  'reducer.c',
  'window.c',
)
sources += embed_kernel.process(
  kernel_dir / 'common/moments/array-moments.cl',
  kernel_dir / 'common/moments/pixel-moments.cl',
)
