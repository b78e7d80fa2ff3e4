sources += files(
  'bias-check.c',
  'desaturate.c',
  'diagnosis.c',
  'estimate.c',
  'estimator.c',
  'fit.c',
  'formula.c',
  'model-stats.c',
  'picture-pair.c',
  'registration.c',
  'rescaler.c',
  'sampler.c',
  'schedule.c',
  'summary.c',
)
sources += embed_kernel.process(
  kernel_dir / 'desaturate/desaturate.cl',
  kernel_dir / 'desaturate/picture-pair.cl',
  kernel_dir / 'desaturate/resample.cl',
  kernel_dir / 'desaturate/rescale.cl',
  kernel_dir / 'desaturate/robust-fit.cl',
)
