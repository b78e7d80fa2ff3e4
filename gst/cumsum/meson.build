sources += files('accumulator.c', 'cumsum.c')
sources += embed_kernel.process(
  kernel_dir / 'cumsum-float.cl',
  kernel_dir / 'cumsum-integer.cl',
  kernel_dir / 'cumsum-rgb.cl')
