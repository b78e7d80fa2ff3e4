sources += files(
  'calibration.c',
  'camera.c',
  'cloudenc.c',
  'cloudview.c',
  'compactor.c',
  'depthtocloud.c',
  'document.c',
  'framing.c',
  'launch.c',
  'node.c',
  'painter.c',
  'pcdenc.c',
  'plyenc.c',
  'rig.c',
  'transform.c',
  'unprojector.c',
)
sources += embed_kernel.process(
  kernel_dir / 'cloudview.cl',
  kernel_dir / 'compact.cl',
  kernel_dir / 'depth.cl',
)
plugin_deps += dependency('gstreamer-tag-1.0', version: gst_version)
