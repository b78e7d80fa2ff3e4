sources += files('detections.c', 'dewarp.c', 'outline.c', 'settings.c', 'view.c', 'warper.c')
sources += embed_kernel.process(
  kernel_dir / 'dewarp/recolor.cl',
  kernel_dir / 'dewarp/fit-tiles.cl',
  kernel_dir / 'dewarp/warp.cl')
