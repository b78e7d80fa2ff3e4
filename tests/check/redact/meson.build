device_tests += {
  'redact-values': files('values.c'),
  'redact-detections': files('detections.c'),
  'redact-branches': files('branches.c'),
}
