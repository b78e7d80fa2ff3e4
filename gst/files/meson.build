subdir('cloud')
subdir('list')
subdir('npy')
