sources += files(
  'effect.c',
  'ffmpeg-form.c',
  'glsl.c',
  'history.c',
  'hot-swap.c',
  'negotiation.c',
  'params.c',
  'program.c',
  'routine.c',
  'shipped.c',
  'source.c',
)
sources += embed_kernel.process(kernel_dir / 'program/effect.cl')
foreach name : ['bilateral', 'chroma-key', 'crossfade', 'deinterlace', 'denoise', 'depth-colors',
    'median', 'overlay', 'pillarbox', 'pixelate']
  sources += embed_kernel.process(meson.project_source_root() / 'examples/effects' / name + '.cl')
endforeach
