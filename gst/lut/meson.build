sources += files('cube.c', 'lut.c', 'table.c')
sources += embed_kernel.process(kernel_dir / 'lut/lut.cl')
