sources += files(
  'cube-cases.c',
  'depthfuse.c',
  'frustum.c',
  'mesher.c',
  'volume.c',
)
sources += embed_kernel.process(
  kernel_dir / 'surface/fusion.cl',
  kernel_dir / 'surface/mesh.cl',
  kernel_dir / 'surface/pixel-colors.cl',
)
