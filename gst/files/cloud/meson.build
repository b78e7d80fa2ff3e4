sources += files(
  'cloud-reader.c',
  'clouddec.c',
  'cloudenc.c',
  'file-layout.c',
  'lzf.c',
  'pcddec.c',
  'pcdenc.c',
  'plydec.c',
  'plyenc.c',
  'point-list.c',
  'records.c',
)
