plain_tests += {
  'calibration': files('calibration.c', 'clouds.c', 'samples.c', 'tool-samples.c'),
  'calibration-fuzz': files('calibration-fuzz.c', 'samples.c', 'tool-samples.c'),
  'calibration-layouts': files('calibration-layouts.c', 'samples.c', 'tool-samples.c'),
  'lens': files('lens.c', 'clouds.c'),
  'trajectory': files('trajectory.c', 'clouds.c'),
}
device_tests += {
  'depthfilter': files('depthfilter.c', 'clouds.c'),
  'depth-align': files('depth-align.c', 'clouds.c', 'tool-samples.c'),
  'depth-color': files('depth-color.c', 'clouds.c'),
  'depth-disparity': files('depth-disparity.c', 'clouds.c'),
  'depth-mistakes': files('depth-mistakes.c', 'clouds.c'),
  'depth-normals': files('depth-normals.c', 'clouds.c'),
  'depth-points': files('depth-points.c', 'clouds.c', 'samples.c'),
  'depth-poses': files('depth-poses.c', 'clouds.c'),
  'depth-stream': files('depth-stream.c', 'clouds.c', 'samples.c'),
}
