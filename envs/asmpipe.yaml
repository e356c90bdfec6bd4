# What the jobs run in under `--sdm conda`. They import asmpipe from the workflow's own source.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - charset-normalizer>=3.3
  - h5py>=3.11
  - jinja2>=3.1
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - pillow>=11.3
  - pyyaml>=6
  - scikit-learn>=1.5
  - scipy>=1.13
  - tabulate>=0.9
  - pip
  # OpenCV 5 has no Viola-Jones, and conda-forge's build has no `cv2.data` to find its file by.
  - pip: ["opencv-python-headless>=4.10.0.84,<5", "pillow-heif>=1"]
