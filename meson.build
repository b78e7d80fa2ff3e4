project('clvision', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.62',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
gst_version = '>= 1.22'
gst_deps = [
  dependency('gstreamer-1.0', version: gst_version),
  dependency('gstreamer-base-1.0', version: gst_version),
  dependency('gstreamer-video-1.0', version: gst_version),
  cc.find_library('m', required: false),
]
opencl_dep = dependency('OpenCL')
yaml_dep = dependency('yaml-0.1')

add_project_arguments(
  '-DCL_TARGET_OPENCL_VERSION=120',
  cc.get_supported_arguments(
    # Virtual methods and callbacks have their parameters dictated.
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
  ),
  language: 'c')

subdir('kernels')
subdir('gst')
subdir('examples')
subdir('tests')
