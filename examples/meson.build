executable('find-weights', 'find-weights.c', dependencies: gst_deps)
executable('level-cloud', 'level-cloud.c', dependencies: gst_deps)
executable('panning-camera', 'panning-camera.c', dependencies: gst_deps)
