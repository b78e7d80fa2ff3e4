# embed_kernel.process(kernel_dir / 'NAME.cl') makes NAME.cl.h, which defines NAME_cl.
kernel_dir = meson.current_source_dir()
embed_kernel = generator(find_program('../build-aux/embed-kernel.py'),
  output: '@PLAINNAME@.h',
  depfile: '@PLAINNAME@.d',
  arguments: ['@INPUT@', '@OUTPUT@', '@DEPFILE@'])
