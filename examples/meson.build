if get_option('tools').allowed()
  executable('find-weights', 'find-weights.c', dependencies: gst_deps, install: true)
  install_man('find-weights.1')
endif

if examples_option.disabled()
  subdir_done()
endif
executable('level-cloud', 'level-cloud.c', dependencies: gst_deps)
executable('panning-camera', 'panning-camera.c', dependencies: gst_deps)
