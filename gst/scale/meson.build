sources += files('axis.c', 'colors.c', 'conversion.c', 'convertscale.c', 'geometry.c', 'metas.c',
  'negotiation.c', 'plain.c', 'plan.c', 'scaler.c', 'taps.c', 'tuned.c')
sources += embed_kernel.process(
  kernel_dir / 'scale/scale-cpu.cl',
  kernel_dir / 'scale/scale-gpu.cl',
  kernel_dir / 'scale/scale-plain.cl')
