sources += files(
  'convolve.c',
  'decimation.c',
  'linear-light.c',
  'plain.c',
  'plan.c',
  'runner-launch.c',
  'runner-unroll.c',
  'runner.c',
  'shape-cpu.c',
  'shape-gpu.c',
  'sliding.c',
  'taps.c',
  'weighted.c',
  'windows.c',
)
sources += embed_kernel.process(
  kernel_dir / 'convolve/convolve-cpu.cl',
  kernel_dir / 'convolve/convolve-gpu.cl',
  kernel_dir / 'convolve/convolve-weighted.cl',
  kernel_dir / 'convolve/linear-light.cl',
  kernel_dir / 'convolve/plain.cl')
