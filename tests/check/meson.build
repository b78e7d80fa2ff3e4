support = static_library('support', 'picture.c', 'support.c',
  dependencies: gst_deps + [gst_check_dep])
support_dep = declare_dependency(
  sources: get_option('b_sanitize').contains('thread') ? files('tsan.c') : [],
  link_with: support,
  include_directories: include_directories('.'),
  dependencies: [gst_check_dep, dependency('gstreamer-controller-1.0'), internals_dep])

# Each family adds 'NAME': files(...), which becomes the program test-NAME. Those in
# device_tests run once for each kernel shape and kind of transfer; those in plain_tests need no
# device and run once; those in fault_tests choose their transfers themselves and run once.
device_tests = {}
plain_tests = {}
fault_tests = {}
subdir('core')
subdir('cloud')
subdir('convolve')
subdir('covariance')
subdir('cumsum')
subdir('depth')
subdir('desaturate')
subdir('devices')
subdir('dewarp')
subdir('faults')
subdir('files')
subdir('npy')
subdir('lut')
subdir('pair')
subdir('program')
subdir('redact')
subdir('scale')
subdir('surface')
subdir('track')

foreach suite, programs : {'device': device_tests, 'plain': plain_tests, 'faults': fault_tests}
  foreach name, test_sources : programs
    program = executable('test-' + name, test_sources,
      dependencies: [support_dep, dependency('dl')],
      export_dynamic: true)
    test(name, program,
      suite: suite,
      depends: plugin,
      env: {
        'GST_PLUGIN_PATH_1_0': plugin_dir,
        'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin',
      },
      timeout: 1200)
  endforeach
endforeach
