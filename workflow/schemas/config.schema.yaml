# The keys of a method's `train` and `search` are checked against the method's own dataclasses.
# planning/plan.py adds the detectors, the kinds of dataset, and the keys that each kind takes.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
$defs:
  start: { enum: [given, detected, null] }
  names: { type: [string, array], minItems: 1, items: { type: string } }
  paths: { type: [string, array, "null"], minLength: 1, items: { type: string, minLength: 1 } }
  text: { type: [string, "null"], minLength: 1 }
  dataset:
    type: object
    required: [kind]
    additionalProperties: false
    properties:
      root: { type: string, minLength: 1 }
      start: { $ref: "#/$defs/start" }
      detector: { $ref: "#/$defs/detector" }
      predictions: { $ref: "#/$defs/paths" }
      split_file: { $ref: "#/$defs/text" }
      scheme: { $ref: "#/$defs/text" }
      subjects: { type: integer, minimum: 3, maximum: 295 }
      configuration: { enum: [I, II, null] }
      darkened: { $ref: "#/$defs/text" }
      model: { $ref: "#/$defs/text" }
      annotations: { $ref: "#/$defs/text" }
      subject_pattern: { $ref: "#/$defs/text" }
      subject_column: { $ref: "#/$defs/text" }
      y_axis: { enum: [down, up, null] }
      exif: { enum: [applied, ignored, null] }
      split:
        type: [array, "null"]
        items: { type: number, exclusiveMinimum: 0 }
        minItems: 3
        maxItems: 3
    # If its kind is generated:
    then: { required: [subjects] }
    else: { required: [root] }
properties:
  dataset: { $ref: "#/$defs/names" }
  data: { type: string }
  # Snakemake would read braces as wildcards.
  results: { type: string, pattern: "^[^{}]+$" }
  methods: { $ref: "#/$defs/names" }
  from_model: { $ref: "#/$defs/text" }
  predictions: { $ref: "#/$defs/paths" }
  folds: { type: [integer, "null"], minimum: 2, maximum: 50 }
  seeds: { type: integer, minimum: 1, maximum: 50 }
  seed: { type: integer, minimum: 0, maximum: 4294967295 }
  start: { $ref: "#/$defs/start" }
  detector: { $ref: "#/$defs/detector" }
  min_face: { type: [number, "null"], minimum: 1 }
  shard_size: { type: integer, minimum: 12 }
  report:
    type: object
    additionalProperties: false
    properties:
      show_faces: { type: boolean }
      darkened_images: { type: boolean }
      breakdown: { type: array, items: { type: string } }
      light_faces: { type: integer, minimum: 1 }
      bootstrap: { type: integer, minimum: 100, maximum: 100000 }
  datasets:
    type: object
    propertyNames: { type: string, pattern: '^\w[\w-]*$' }
    additionalProperties: { $ref: "#/$defs/dataset" }
  method_settings:
    type: object
    propertyNames: { type: string, pattern: "^[a-z0-9][a-z0-9-]*$" }
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        base: { type: string }
        module: { type: string, pattern: '^\w+(\.\w+)*$' }
        datasets: { type: array, items: { type: string } }
        train: { type: object }
        search: { type: object }
  detector_training:
    type: object
    additionalProperties: false
    properties:
      examples: { type: integer, minimum: 1000, maximum: 2000000 }
      stages: { type: integer, minimum: 1, maximum: 9 }
      stage_loss: { type: number, minimum: 0, maximum: 0.2 }
      verifier_tables: { type: integer, minimum: 1, maximum: 1568 }
      tilt: { type: number, minimum: 0, maximum: 30 }
      shadow_share: { type: number, minimum: 0, maximum: 1 }
      false_proposals: { type: number, exclusiveMinimum: 0 }
      false_certain: { type: number, exclusiveMinimum: 0 }
