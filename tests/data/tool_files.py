"""The same shapes as each labelling tool would export them, written from its documentation."""

import json

import numpy as np
import pandas as pd
from PIL import Image

WIDTH, HEIGHT = 96, 64
NAMES = ("snout", "left ear", "right ear", "tail")
EDGES = [(0, 1), (0, 2), (0, 3)]
BOX = (8.0, 4.0, 80.0, 56.0)
IMAGES = ("a.png", "b.png", "c.png")
SHAPES = np.random.default_rng(0).uniform((12, 8), (84, 56), (3, 4, 2)).round(2)
SHAPES[1, 2] = np.nan
OCCLUDED = [(1,), (), ()]
FACES = list(zip(IMAGES, SHAPES.tolist(), OCCLUDED, strict=True))


def flagged(points, occluded, scale=(1, 1)):
    return [
        value
        for i, (x, y) in enumerate(points)
        for value in ((x / scale[0], y / scale[1], 2 - (i in occluded)) if x == x else (0, 0, 0))
    ]


def shown(points):
    return [(name, x, y) for name, (x, y) in zip(NAMES, points, strict=True) if x == x]


def coco():
    skeleton = (np.array(EDGES) + 1).tolist()
    document = {
        "categories": [{"id": 7, "name": "mouse", "keypoints": NAMES, "skeleton": skeleton}],
        "images": [
            {"id": 10 - i, "file_name": name, "width": WIDTH, "height": HEIGHT}
            for i, name in enumerate(IMAGES)
        ],
        "annotations": [
            {"id": i, "image_id": 10 - i, "category_id": 7, "bbox": BOX, "keypoints": flagged(p, o)}
            for i, (_, p, o) in enumerate(FACES)
        ],
    }
    return {"coco.json": json.dumps(document, indent=1)}


def cvat_file(shapes_of, meta=""):
    box = '<box label="b" xtl="8" ytl="4" xbr="88" ybr="60" occluded="0"/>'
    images = "".join(
        f'<image id="0" name="{name}" width="96" height="64">\n{shapes_of(p, o)}{box}</image>\n'
        for name, p, o in FACES
    )
    return {"cvat.xml": f"<annotations><version>1.1</version>{meta}\n{images}</annotations>"}


def cvat_skeletons():
    def skeleton(points, occluded):
        parts = [
            f'<points label="{NAMES[i]}" outside="{int(x != x)}" occluded="{int(i in occluded)}" '
            f'points="{x if x == x else 5},{y if x == x else 5}"></points>\n'
            for i, (x, y) in enumerate(points)
        ]
        return f'<skeleton label="mouse">{"".join(reversed(parts))}</skeleton>'

    svg = "".join(
        f'&lt;line data-type="edge" data-node-from="{a + 1}" data-node-to="{b + 1}"&gt;'
        for a, b in EDGES
    )
    labels = f"<label><name>mouse</name><type>skeleton</type><svg>{svg}</svg></label>"
    labels += "".join(f"<label><name>{n}</name><parent>mouse</parent></label>" for n in NAMES)
    return cvat_file(skeleton, f"<meta><job><labels>{labels}</labels></job></meta>")


def cvat_points():
    return cvat_file(
        lambda points, occluded: "".join(
            f'<points label="{n}" occluded="{int(NAMES.index(n) in occluded)}" points="{x},{y}"/>\n'
            for n, x, y in shown(points)
        )
    )


def labelme():
    files = {}
    for image, points, occluded in FACES:
        shapes = [
            {"label": n, "points": [[x, y]], "shape_type": "point", "group_id": None}
            | {"flags": {"occluded": NAMES.index(n) in occluded}}
            for n, x, y in shown(points)[:: -1 if image == "c.png" else 1]
        ]
        shapes.append({"label": "b", "points": [[88, 4], [8, 60]], "shape_type": "rectangle"})
        document = {"shapes": shapes, "imagePath": f"..\\old\\{image}", "imageData": None}
        files[image.replace("png", "json")] = json.dumps(document, indent=1)
    return files


def label_studio():
    def region(kind, label, **value):
        shares = {k: 100 * v / (WIDTH if k in ("x", "width") else HEIGHT) for k, v in value.items()}
        return {"id": label, "type": kind, "value": shares | {kind: [label]}}

    box = region("rectanglelabels", "b", x=8, y=4, width=80, height=56)
    tasks = [
        {
            "data": {"img": f"/data/upload/3/0a1b2c3d-{image}"},
            "annotations": [
                {"result": [box, *(region("keypointlabels", n, x=x, y=y) for n, x, y in shown(p))]},
                {"result": [], "was_cancelled": True},
            ],
        }
        for image, p, _ in FACES
    ]
    return {"export.json": json.dumps(tasks, indent=1)}


def yolo(flags=True):
    def line(points, occluded):
        values = np.reshape(flagged(points, occluded, (WIDTH, HEIGHT)), (-1, 3))[:, : 2 + flags]
        return " ".join(map(str, [0, 0.5, 0.5, 80 / WIDTH, 56 / HEIGHT, *values.flat])) + "\n"

    return {f"labels/{name[0]}.txt": line(p, o) for name, p, o in FACES}


def deeplabcut(individuals=False):
    levels = {"scorer": ["me"], "individuals": ["one", "two"], "bodyparts": NAMES, "coords": "xy"}
    rows, index = SHAPES.reshape(3, -1), [f"labeled-data/clip/{name}" for name in IMAGES]
    if individuals:
        rows = np.hstack([rows * np.nan, rows])
        index = pd.MultiIndex.from_tuples([tuple(name.split("/")) for name in index])
    else:
        del levels["individuals"]
    columns = pd.MultiIndex.from_product(list(map(list, levels.values())), names=list(levels))
    return {"CollectedData_me.csv": pd.DataFrame(rows, index, columns).to_csv()}


def ljson():
    def text(points):
        rows = [[y, x] if x == x else [None, None] for x, y in points]
        labels = [{"label": name, "mask": [i]} for i, name in enumerate(NAMES)]
        group = {"labels": labels, "landmarks": {"points": rows, "connectivity": EDGES}}
        return json.dumps({"version": 3, "groups": {"LJSON": group}}, indent=1)

    return {f"{name[0]}.ljson": text(points) for name, points, _ in FACES}


def tps():
    def specimen(name, points):
        rows = "".join(f"{x} {HEIGHT - y:.2f}\n" if x == x else "-1 -1\n" for x, y in points)
        return f"LM=4\n{rows}CURVES=1\nPOINTS=2\n1 2\n3 4\nIMAGE={name}\nID=0\nSCALE=0.01\n"

    return {"mice.TPS": "".join(specimen(name, points) for name, points, _ in FACES)}


def own_json():
    def face(points):
        return {"points": [p if p[0] == p[0] else [None] * 2 for p in points], "box": BOX}

    images = [{"image": name, "faces": [face(p) | {"names": NAMES}]} for name, p, _ in FACES]
    return {"faces.json": json.dumps(images, indent=1)}


# Each format's files, and what they hold besides the points.
TOOLS = {
    "coco": (coco, "names box occluded skeleton"),
    "cvat skeletons": (cvat_skeletons, "names box occluded skeleton"),
    "cvat points": (cvat_points, "names box occluded"),
    "labelme": (labelme, "names box occluded"),
    "label studio": (label_studio, "names box"),
    "yolo": (yolo, "box occluded"),
    "yolo without flags": (lambda: yolo(flags=False), "box"),
    "deeplabcut": (deeplabcut, "names"),
    "deeplabcut with individuals": (lambda: deeplabcut(individuals=True), "names"),
    "ljson": (ljson, "names skeleton"),
    "tps": (tps, ""),
    "own json": (own_json, "names box"),
}


def write_files(folder, files):
    for name in IMAGES:
        Image.new("L", (WIDTH, HEIGHT), ord(name[0])).save(folder / name)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder
