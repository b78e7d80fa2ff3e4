source_root = include_directories('.')
plugin_deps = gst_deps + [clvision_dep, yaml_dep,
  dependency('gstreamer-tag-1.0', version: gst_version)]
# The analytics library is optional, since GStreamer has it only from 1.24.
analytics_dep = dependency('gstreamer-analytics-1.0', required: get_option('analytics'))
if analytics_dep.found()
  plugin_deps += declare_dependency(compile_args: '-DHAVE_GST_ANALYTICS', dependencies: analytics_dep)
endif

sources = []
subdir('camera')
subdir('cloud')
subdir('common')
subdir('convolve')
subdir('covariance')
subdir('cumsum')
subdir('depth')
subdir('desaturate')
subdir('devices')
subdir('dewarp')
subdir('files')
subdir('lut')
subdir('pair')
subdir('program')
subdir('redact')
subdir('scale')
subdir('surface')
subdir('track')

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

config = configuration_data()
foreach name, text : {
  'PACKAGE': meson.project_name(),
  'VERSION': meson.project_version(),
  'GST_PACKAGE_NAME': get_option('package-name'),
  'GST_PACKAGE_ORIGIN': get_option('package-origin'),
}
  # set_quoted() escapes only quotes.
  config.set_quoted(name, text.replace('\\', '\\\\').replace('\n', '\\n'))
endforeach
configure_file(output: 'config.h', configuration: config)

install_dir = get_option('libdir') / 'gstreamer-1.0'
plugin = shared_module('gstclvision', 'plugin.c',
  dependencies: internals_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: install_dir,
  # The installed plugin finds the library in any prefix.
  install_rpath: '$ORIGIN/..')
plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')

destination = get_option('prefix') / install_dir
searched = dependency('gstreamer-1.0').get_variable(pkgconfig: 'pluginsdir', default_value: '')
summary('Installs into', destination)
if destination != searched
  summary('To use it there', 'add that folder to GST_PLUGIN_PATH')
endif
