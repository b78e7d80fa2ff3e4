compiler_source = files('compiler-main.c')
library_sources += files(
  'build-log.c',
  'compiler.c',
  'directives.c',
  'kernel.c',
  'launch.c',
  'program-cache.c',
  'program.c',
  'request.c',
  'toolkit.c',
)
library_sources += embed_kernel.process(
  kernel_dir / 'clvision/affine.cl',
  kernel_dir / 'clvision/border.cl',
  kernel_dir / 'clvision/cloud.cl',
  kernel_dir / 'clvision/colors.cl',
  kernel_dir / 'clvision/lane-loads.cl',
  kernel_dir / 'clvision/lanes.cl',
  kernel_dir / 'clvision/picture.cl',
  kernel_dir / 'clvision/pixel.cl',
  kernel_dir / 'clvision/powers.cl',
  kernel_dir / 'clvision/samples.cl',
  kernel_dir / 'clvision/segments.cl',
  kernel_dir / 'clvision/subsampling.cl',
  kernel_dir / 'clvision/vector.cl',
)
