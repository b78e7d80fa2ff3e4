source_root = include_directories('.')
plugin_deps = gst_deps + [opencl_dep, yaml_dep]

sources = []
subdir('core')
subdir('convolve')
subdir('cumsum')
subdir('depth')
subdir('pair')
subdir('stats')

# Static, so that plain tests can link the mathematics that the plugin does not export.
internals = static_library('clvision-internals', sources,
  include_directories: source_root,
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true)
internals_dep = declare_dependency(
  link_with: internals,
  include_directories: source_root,
  dependencies: plugin_deps)

plugin = shared_module('gstclvision', 'plugin.c',
  c_args: ['-DPACKAGE="clvision"', '-DVERSION="@0@"'.format(meson.project_version())],
  dependencies: internals_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')
