project('clinvert', 'c',
  version: '1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized'])

clvision_dep = dependency('gstreamer-clvision-1.0', version: '>= 0.3')

# The kernel's text becomes the C string invert_cl, so the plugin needs no other file.
kernel = configuration_data()
kernel.set_quoted('invert_cl',
  import('fs').read('invert.cl').replace('\\', '\\\\').replace('\n', '\\n'))
configure_file(output: 'invert.cl.h', configuration: kernel)

shared_module('gstclinvert', 'invert.c',
  dependencies: clvision_dep,
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  # The installed plugin finds the library in any prefix.
  install_rpath: clvision_dep.get_variable(pkgconfig: 'libdir', default_value: '$ORIGIN/..'))
meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()}, method: 'prepend')
