sources += files(
  'effect.c',
  'ffmpeg-form.c',
  'hot-swap.c',
  'negotiation.c',
  'params.c',
  'program.c',
  'routine.c',
  'source.c',
)
sources += embed_kernel.process(kernel_dir / 'program/effect.cl')
