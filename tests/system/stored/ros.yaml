image_width: 3
image_height: 2
camera_name: depth
camera_matrix: {rows: 3, cols: 3, data: [4, 0, 1.1, 0, 4.5, 0.4, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [0.1, -0.05, 0.001, 0.002, 0]}
