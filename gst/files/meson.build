subdir('cloud')
subdir('npy')
