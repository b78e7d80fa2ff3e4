<?xml version="1.0"?>
<opencv_storage>
<camera_matrix type_id="opencv-matrix">
  <rows>3</rows><cols>3</cols><dt>d</dt><data>4. 0. 1.1 0. 4.5 0.4 0. 0. 1.</data></camera_matrix>
<distortion_coefficients type_id="opencv-matrix">
  <rows>4</rows><cols>1</cols><dt>d</dt><data>-0.2 0.05 0. 0.</data></distortion_coefficients>
</opencv_storage>
