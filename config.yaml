# Every setting, with its default. Override one with `--config key=value`, or many with
# `--configfile mine.yaml`, which is merged over this file. See docs/configuration.md.

dataset: demo # an entry under `datasets`, or a list of them
data: data # the folder that the datasets' roots are relative to
results: results # each dataset writes to a folder of its name in here
methods: all # or `recommended`, or a list of names from `method_settings`
from_model: null # the model file that cascade-tuned starts from. null is the bundled one
predictions: [] # files of outside tools, to report beside the methods. See docs/judging.md
seed: 0
folds: null # a number cross-validates by subject, in place of the dataset's own split
seeds: 1 # more repeats the training on the same split, and the intervals include that spread

# Where a fit starts: `given` boxes from the dataset's boxes.csv, or `detected` ones.
# null takes the dataset's own setting, and else `given` wherever there are boxes.
start: null
detector: null # see docs/detectors.md. null takes the dataset's own setting, and else the default
min_face: null # the smallest face to detect, in pixels. null is the detector's own

shard_size: 500 # images a job. Smaller shards spread over more cores or nodes

report:
  show_faces: true # false keeps every face out of the report, as some datasets' terms demand
  darkened_images: false # true also writes the darkened test images, for other tools to meet
  breakdown: [] # also give the test errors by `folder`, `subject` or a column of the annotations
  light_faces: 40 # test faces, at most, for the curves of error against light. Each takes ten fits
  bootstrap: 2000 # resamples of the subjects, for the 95% intervals

# docs/datasets.md says where to get each, and what its protocol is.
# Any entry may also set `start`, `detector`, `predictions` and `split_file`.
datasets:
  demo:
    kind: demo
    subjects: 30 # 3 to 295, with 12 images each
    configuration: I
    detector: mct
  xm2vts:
    kind: xm2vts
    root: xm2vts
    configuration: I # of the Lausanne protocol: I or II
    detector: mct # as in Marcel et al.
  imm:
    kind: imm
    root: imm
    darkened: imm_darkened # side-lit twins. Without them the workflow simulates side light
    detector: mct
  imm-random:
    kind: imm-random
    root: imm
    darkened: imm_darkened
    detector: viola-jones # as in Le and Vo
  caltech:
    kind: caltech
    root: caltech
    detector: viola-jones
  300w:
    kind: 300w
    root: 300w
    detector: mct
  wflw:
    kind: wflw
    root: wflw
  bioid:
    kind: bioid
    root: bioid
    model: null # the model to score. null is the bundled one. It brings its own detector
  # Your own images and landmarks. Only `kind` and `root` are needed.
  # mine:
  #   kind: folder
  #   root: my_faces
  #   annotations: landmarks.csv # a file, folder or pattern under the root; by default all that is there
  #   scheme: scheme.yaml # ibug68, xm2vts68, imm58, wflw98, infer or a file; by default found from the points
  #   subject_pattern: '^([a-z]+)_' # its first group is the subject in a file's name
  #   subject_column: person # or the CSV column that names the subject
  #   y_axis: up # y counts from the image's bottom; by default down
  #   exif: ignored # the points ignore the photos' EXIF rotation; by default applied
  #   split: [65, 15, 20] # shares of train, evaluation and test
  #   darkened: my_faces_dark # annotated images in bad light; by default simulated
  #   model: results/imm/models/cascade.h5 # train nothing, and score this model on every face

# A block's `train` settings shape what is learned, so a change retrains the method. Under
# `search`, a list is an axis of the grid, and the evaluation set chooses from it.
# A paper's method counts towards that paper's claims only with the settings below.
method_settings:
  # Marcel, Keomany and Rodriguez. The comments of `asm` hold for all eight ASMs.
  asm:
    train:
      levels: 4 # of the pyramid. L must be less
      variance: 0.98 # the share that the shape modes explain
      half_length: 12 # of a profile or a square, in pixels on either side of the landmark
      mirror: false # beyond the papers: also train on mirrored images
      poses: 0 # beyond the papers: learn this many further start shapes
      ridge: 0.01 # added to each variance of a profile, as a share of their mean
    search:
      L: [0, 1, 2, 3] # the coarsest level
      n_s: [2, 3, 4, 5] # the longest move, in pixels of the level
      it_max: 20 # iterations a level
      # A level ends when a share q of the landmarks has settled. `shape`: they moved at most
      # n_s / 2. `candidates`: their best candidates lay that near. `still`: they moved at most
      # a pixel, twice in a row.
      stop: shape
      q: 0.95
      limit: 3.0 # on each shape parameter, in standard deviations
      shrink_window: false # halve n_s at each finer level
      many_starts: false # beyond the papers: start from each pose, and keep the cheapest fit
  elbp:
    train: { levels: 4, variance: 0.98, half_length: 12, mirror: false, poses: 0 }
    search:
      L: [0, 1, 2, 3]
      n_s: [2, 3, 4, 5]
      it_max: 20
      stop: shape
      q: 0.95
      limit: 3.0
      shrink_window: false
      many_starts: false
  lbp-profile:
    train: { levels: 4, variance: 0.98, half_length: 12, mirror: false, poses: 0 }
    search:
      L: [0, 1, 2, 3]
      n_s: [2, 3, 4, 5]
      it_max: 20
      stop: shape
      q: 0.95
      limit: 3.0
      shrink_window: false
      many_starts: false
  lbp-square:
    train: { levels: 4, variance: 0.98, half_length: 12, mirror: false, poses: 0 }
    search:
      L: [0, 1, 2, 3]
      n_s: [2, 3, 4, 5]
      it_max: 20
      stop: shape
      q: 0.95
      limit: 3.0
      shrink_window: false
      many_starts: false
  lbp-divided:
    train: { levels: 4, variance: 0.98, half_length: 12, mirror: false, poses: 0 }
    search:
      L: [0, 1, 2, 3]
      n_s: [2, 3, 4, 5]
      it_max: 20
      stop: shape
      q: 0.95
      limit: 3.0
      shrink_window: false
      many_starts: false

  # Marcel's future work, and its baseline. See docs/appearance-models.md.
  aam:
    train:
      finest: 1 # the level of the pyramid at which a search ends
      coarsest: 3 # the last level that is trained. L must be from finest to this
      variance: 0.98 # the share that the shape modes explain
      modes: 10 # of appearance, at most
      displacement: 1.0 # of the true shapes, to measure the Jacobian: pixels of the level
      margin: 3.0 # of texture around the shape, in pixels of the level
    search:
      L: [2, 3] # the coarsest level
      it_max: 8 # iterations a level
      prior: [0.02, 0.04] # the weight of the shape's cost against the appearance's
      limit: 3.0 # on each shape parameter, in standard deviations
  lbp-aam:
    train:
      finest: 0
      coarsest: 3
      variance: 0.98
      modes: 20
      displacement: 2.0
      half_length: 12 # of a divided square, as in lbp-divided
    search:
      L: [2, 3]
      it_max: 8
      prior: [0.003, 0.01]
      limit: 3.0

  # Le and Vo
  asm-2d:
    train:
      levels: 3
      variance: 0.975
      half_length: 7
      mirror: false
      poses: 0
      sigmoid_q: 100.0 # q of their eq. 1, in squared grey levels
      rank: 31 # of a profile's covariance
      normalise: false # beyond the paper: gradient magnitude over its window's mean, not eq. 1
    search:
      L: [1, 2]
      n_s: [2, 3, 5, 7]
      it_max: 20
      stop: still
      q: 0.95
      limit: 3.0
      shrink_window: false
      many_starts: false
  mlp-asm:
    train:
      levels: 3
      variance: 0.975
      half_length: 7
      mirror: false
      poses: 0
      sigmoid_q: 100.0
      negatives: 1000 # profiles from around each landmark, over all images
      nearest_negative: 2.0 # in pixels of the level
      furthest_negative: 8.0
      hidden: 8 # rectified units
      penalty: 1.0 # on the squared weights
      steps: 25 # of L-BFGS
    search:
      L: [1, 2]
      n_s: [2, 3, 5, 7]
      it_max: 20
      stop: still
      q: 0.95
      limit: 3.0
      shrink_window: false
      many_starts: false
  asm-svm:
    train:
      levels: 3
      variance: 0.975
      half_length: 7
      mirror: false
      poses: 0
      sigmoid_q: 100.0
      sobel: true # equalised Sobel magnitude (eq. 5), not the sigmoid of eq. 1
      canny: true # favour candidates on an edge (eq. 6)
      svm: true # only candidates that a linear SVM accepts
      shrink_descriptor: false # halve the profile's side at each finer level
      rank: 31
      c: 2.0 # of eq. 6
      svm_c: 0.001 # the SVM's cost of a margin error
      negatives: 1000
      nearest_negative: 2.0
      furthest_negative: 8.0
    search:
      L: [1, 2]
      n_s: 7 # the paper's 15 px window: ±7, then ±3 and ±1
      it_max: 20
      stop: still
      q: 0.95
      limit: 3.0
      shrink_window: true
      many_starts: false

  # Their future work: asm-svm for the whole face, and then for each part.
  asm-hierarchical:
    train:
      levels: 3
      variance: 0.975
      half_length: 7
      mirror: false
      poses: 0
      sigmoid_q: 100.0
      sobel: true
      canny: true
      svm: true
      shrink_descriptor: false
      rank: 31
      c: 2.0
      svm_c: 0.001
      negatives: 1000
      nearest_negative: 2.0
      furthest_negative: 8.0
    search:
      L: 2
      n_s: 7
      it_max: 20
      stop: still
      q: 0.95
      limit: 3.0
      shrink_window: true
      many_starts: false
      part_n_s: [1, 2] # n_s of the parts' search, at the finest level. 0 leaves that search out
      wrong: [0.3, 0.6] # the share of the landmarks that is expected to go wrong
      em_steps: 5 # of expectation maximisation, in each iteration. 0 weights no landmark down

  cascade:
    train:
      # One stage each, coarse to fine: the pixels across the face at which it looks.
      spans: [38, 44, 56, 72, 96, 128]
      # Finer stages are added, up to this span, for as long as the fits are precise enough to gain.
      finest_span: 256
      # Each stage trains on this many fresh random crops of each face, within the two bounds.
      # Training time is proportional to the number of crops.
      crops_per_face: 25
      min_crops: 6500
      max_crops: 33000
      # Passes over each crop.
      epochs: 2
      # The share of crops that get synthetic shadows.
      shadows: 0.65
      # The share that are partly covered, on a face also by a mask or sunglasses.
      occluders: 0.2
      # The share in which a head is warped to turn further. It needs eyes and a mirror map.
      turned: 0.08
    search:
      # Further starts, at most, for a fit whose score is doubtful (0 to 4).
      restarts: [3, 1]
  # `all` and `recommended` run the next two only where the bundled model suits the data.
  cascade-tuned: # the model of `from_model`, adapted to the dataset. Its settings are as above
    train:
      spans: [56, 96, 144]
      finest_span: 0
      crops_per_face: 25
      min_crops: 3000
      max_crops: 12000
      epochs: 2
      shadows: 0.5
      occluders: 0.1
      turned: 0.08
    search: { restarts: [0, 1] }
  bundled: # the bundled model, as it is
    search: { restarts: 0 }

  # A block with a `base` is a variant: that method with some settings changed, under a name of its
  # own. With `methods: all` it runs on its `datasets`, or on every one if it names none.
  asm-2d-normalised: { base: asm-2d, datasets: [imm, 300w], train: { normalise: true } }
  asm-svm-plus:
    base: asm-svm
    datasets: [imm-random]
    train: { mirror: true, poses: 8 }
    search: { L: 2, n_s: [3, 4, 5], it_max: 8, limit: [1.25, 1.5, 2.0], many_starts: true }
  asm-svm-no-sobel: { base: asm-svm, datasets: [imm-random], train: { sobel: false } }
  asm-svm-no-canny: { base: asm-svm, datasets: [imm-random], train: { canny: false } }
  asm-svm-no-svm: { base: asm-svm, datasets: [imm-random], train: { svm: false } }
  asm-svm-no-shrink: { base: asm-svm, datasets: [imm-random], search: { shrink_window: false } }
  asm-svm-short-profile: # the other reading of their section 3.4
    base: asm-svm-no-shrink
    datasets: [imm-random]
    train: { shrink_descriptor: true }
    search: { n_s: [2, 3, 5, 7] }

# Training of the census-transform detector on 300w. See docs/detectors.md.
detector_training:
  examples: 180000 # windows of faces, and as many of other things, for each stage (1000 or more)
  stages: 7 # of the scanning cascade, with 4, 4, 8, 16, ... tables (1 to 9)
  stage_loss: 0.02 # the share of evaluation face windows that each stage may drop (0 to 0.2)
  verifier_tables: 960 # of the last stage, at 512 bytes each (1 to 1568)
  tilt: 14.0 # the standard deviation of the training faces' roll, in degrees (0 to 30)
  shadow_share: 0.6 # of the training images, which get synthetic shadows and noise (0 to 1)
  # False faces in a megapixel of hard, faceless evaluation scenes, searched down to 24 px (above 0).
  false_proposals: 20.0 # sets the generous threshold, for methods with a confidence
  false_certain: 0.5 # sets the strict one, for the others (at most false_proposals)
