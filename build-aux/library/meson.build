# The library is linked here, where GStreamer does not take it for a plugin of the build folder.
api_version = '1.0'
api_include = include_directories('../..')

# The library runs this program for live streams, and finds it relative to the library's own file.
compiler_program = executable('gst-clvision-compiler', compiler_source,
  dependencies: [dependency('glib-2.0'), opencl_dep],
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-clvision-' + api_version)

symbol_map = configure_file(input: 'symbols.map.in', output: 'symbols.map',
  configuration: {'VERSION': meson.project_version()})
clvision_library = shared_library('gstclvision-' + api_version, library_sources,
  include_directories: [api_include, include_directories('../../gst')],
  dependencies: gst_deps + [opencl_dep, dependency('dl')],
  link_args: ['-Wl,--version-script=' + meson.current_build_dir() / 'symbols.map',
    '-Wl,-Bsymbolic-functions'],
  link_depends: [symbol_map, compiler_program],
  soversion: 0,
  version: '0.' + meson.project_version().split('.')[1] + '.0',
  install: true)

pkgconfig_name = 'gstreamer-clvision-' + api_version
required_packages = ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0', 'OpenCL']
import('pkgconfig').generate(clvision_library,
  name: pkgconfig_name,
  filebase: pkgconfig_name,
  description: 'OpenCL contexts, memory and elements for GStreamer',
  subdirs: 'gstreamer-1.0',
  requires: required_packages)

clvision_dep = declare_dependency(
  link_with: clvision_library,
  include_directories: api_include,
  dependencies: gst_deps + [opencl_dep])
meson.override_dependency(pkgconfig_name, clvision_dep)

# The scanner has to load the library, and cannot load a sanitized or cross-compiled one.
introspection = get_option('introspection').disable_auto_if(
  get_option('b_sanitize') != 'none' or meson.is_cross_build())
if dependency('gobject-introspection-1.0', required: introspection).found()
  # Elements are written in C, so bindings get only what applications use.
  import('gnome').generate_gir(clvision_library,
    sources: application_headers,
    namespace: 'GstClvision',
    nsversion: api_version,
    identifier_prefix: 'GstClv',
    symbol_prefix: 'gst_clv',
    export_packages: pkgconfig_name,
    header: 'gst/clvision/clvision.h',
    includes: 'Gst-1.0',
    dependencies: clvision_dep,
    # OpenCL's headers would otherwise include intrinsics, which the scanner cannot parse.
    extra_args: ['--quiet', '--warn-all', '-U__MMX__', '-U__SSE__', '-U__SSE2__', '-U__AVX__'],
    fatal_warnings: get_option('werror'),
    install: true)
  meson.add_devenv({'GI_TYPELIB_PATH': meson.current_build_dir()}, method: 'prepend')
endif
