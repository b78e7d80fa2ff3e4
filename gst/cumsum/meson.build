sources += files('accumulator.c', 'cumsum.c', 'steps.c', 'storage.c')
sources += embed_kernel.process(
  kernel_dir / 'cumsum/cumsum-float.cl',
  kernel_dir / 'cumsum/cumsum-integer.cl',
  kernel_dir / 'cumsum/cumsum-rgb.cl',
  kernel_dir / 'cumsum/variance-float.cl',
  kernel_dir / 'cumsum/variance-integer.cl')
