project('clvision', 'c',
  version: '0.3.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
gst_version = '>= 1.22'
glib_version = '2.68'
glib_macro = 'GLIB_VERSION_' + glib_version.underscorify()
gst_deps = [
  dependency('glib-2.0', version: '>= ' + glib_version),
  dependency('gstreamer-1.0', version: gst_version),
  dependency('gstreamer-base-1.0', version: gst_version),
  dependency('gstreamer-video-1.0', version: gst_version),
  cc.find_library('m', required: false),
]
opencl_dep = dependency('OpenCL')
yaml_dep = dependency('yaml-0.1')

add_project_arguments(
  '-DCL_TARGET_OPENCL_VERSION=120',
  # Using anything newer than the oldest supported GLib gives a warning.
  '-DGLIB_VERSION_MIN_REQUIRED=' + glib_macro,
  '-DGLIB_VERSION_MAX_ALLOWED=' + glib_macro,
  cc.get_supported_arguments(
    # Virtual methods and callbacks have their parameters dictated.
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
  ),
  language: 'c')

# As a subproject, this builds examples and tests only if the parent project enables them.
examples_option = get_option('examples').disable_auto_if(meson.is_subproject())
tests_option = get_option('tests').disable_auto_if(meson.is_subproject())

subdir('kernels')
subdir('gst/clvision')
subdir('build-aux/library')
subdir('gst')
subdir('examples')
subdir('tests')
