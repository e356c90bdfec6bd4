# What the jobs run in under `--sdm conda`. They import asmpipe from the workflow's own source.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - h5py>=3.11
  - jinja2>=3.1
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.0
  - pillow>=11
  # OpenCV 5 has no Viola-Jones.
  - py-opencv>=4.10,<5
  - pyyaml>=6
  - scikit-learn>=1.5
  - scipy>=1.13
