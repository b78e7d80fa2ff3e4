sources += files(
  'axis.c',
  'colors.c',
  'conversion.c',
  'convertscale.c',
  'fixed-point.c',
  'geometry.c',
  'light.c',
  'metas.c',
  'negotiation.c',
  'periodic.c',
  'plan.c',
  'scaler.c',
  'taps.c',
  'tuning.c',
)
sources += embed_kernel.process(
  kernel_dir / 'scale/scale-fixed.cl',
  kernel_dir / 'scale/scale-periodic.cl',
  kernel_dir / 'scale/scale-plain.cl',
  kernel_dir / 'scale/scale.cl',
)
