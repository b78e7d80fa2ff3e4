device_tests += {
  'core-device': files('device.c'),
  'core-memory': files('memory.c'),
  'core-stream': files('stream.c'),
}
