plain_tests += {'clouddec': files('clouddec.c', 'decoding.c', 'fuzz.c')}
