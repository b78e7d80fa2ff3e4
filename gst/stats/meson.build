sources += files(
  'analyzer.c',
  'covariance.c',
  'desaturate.c',
  'estimate.c',
  'estimator.c',
  'evidence.c',
  'fit.c',
  'formula.c',
  'moments.c',
  'partial.c',
  'reducer.c',
  'sampler.c',
  'summary.c',
  'window.c',
)
sources += embed_kernel.process(
  kernel_dir / 'array-moments.cl',
  kernel_dir / 'block-means.cl',
  kernel_dir / 'desaturate.cl',
  kernel_dir / 'pixel-moments.cl',
  kernel_dir / 'robust-fit.cl',
)
