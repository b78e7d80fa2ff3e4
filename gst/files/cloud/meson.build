sources += files(
  'cloudenc.c',
  'pcdenc.c',
  'plyenc.c',
)
