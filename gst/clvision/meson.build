application_headers = files('gstclvcontext.h', 'gstclvmemory.h')
install_headers(application_headers,
  'clvision-prelude.h',
  'clvision.h',
  'gstclvblock.h',
  'gstclvfilter.h',
  'gstclvkernel.h',
  'gstclvlayout.h',
  'gstclvpicture.h',
  subdir: 'gstreamer-1.0/gst/clvision')

library_sources = []
subdir('context')
subdir('filter')
subdir('memory')
subdir('picture')
subdir('program')
