support_dep = declare_dependency(
  dependencies: [support_dep, dependency('gstreamer-allocators-1.0')])

device_tests += {
  'core-adapter': files('adapter.c'),
  'core-application': files('application.c', 'own-context.c'),
  'core-decoder': files('decoder.c'),
  'core-device': files('device.c'),
  'core-file-header': files('file-header.c'),
  'core-memory': files('memory.c'),
  'core-stream': files('stream.c'),
  'core-subclass': files('subclass.c', 'own-context.c'),
}
plain_tests += {'core-descriptions': files('descriptions.c')}
