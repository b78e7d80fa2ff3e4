gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version, required: tests_option)
if gst_check_dep.found()
  subdir('check')
  subdir('benchmarks')
endif
