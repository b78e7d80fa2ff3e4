device_tests += {
  'depthtrack': files('depthtrack.c', 'scene.c', '../depth/clouds.c'),
  'depth-labels': files('depth-labels.c', '../depth/clouds.c'),
}
