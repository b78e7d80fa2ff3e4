if get_option('tools').allowed()
  executable('find-weights', 'find-weights.c', dependencies: gst_deps, install: true)
  install_man('find-weights.1')
endif

install_subdir('effects', install_dir: get_option('datadir') / 'clvision')

if examples_option.disabled()
  subdir_done()
endif
executable('panning-camera', 'panning-camera.c', dependencies: gst_deps)
executable('own-opencl', 'own-opencl.c',
  dependencies: [clvision_dep, dependency('gstreamer-app-1.0', version: gst_version)])

# element/ is a project of its own, for an installed library. This build is for the tests.
shared_module('gstclinvert', 'element/invert.c', embed_kernel.process('element/invert.cl'),
  dependencies: clvision_dep)
