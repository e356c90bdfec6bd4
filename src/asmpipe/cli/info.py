"""`asmpipe info`: what a model is, what it learned from, and how well it did."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from asmpipe.detect.detectors import RESEARCH_ONLY
from asmpipe.model import load_model


def run(model: Path | None) -> int:
    loaded = load_model(model)
    header, scheme, training = loaded.header(), loaded.scheme, loaded.about["training"]
    generated = " (generated faces: its errors say nothing of real ones)" * training["generated"]
    base, _, module = loaded.method_name.partition("@")
    variant = f" (a variant of {base})" * (loaded.name != base) + f", in {module}" * bool(module)
    boxes = "the image is the box" if loaded.takes_whole_image else "it needs boxes"
    lines = {
        "Method": loaded.name + variant,
        "Scheme": f"{scheme.name}, {scheme.size} points ({', '.join(scheme.parts())})",
        "Trained on": f"{training['dataset']}{generated}: {training['train_faces']} faces, "
        f"tuned on {training['evaluation_faces']}, from {training['start']} boxes, "
        f"seed {training['seed']}",
        "Parent": training.get("parent"),
        "Split": training.get("split", "not recorded"),
        "Detector": (loaded.detector or f"none: {boxes}")
        + (f", from {loaded.min_face:g} px up" if loaded.min_face else "")
        + " (for non-commercial research only)" * (loaded.detector in RESEARCH_ONLY),
        "Terms": " ".join(loaded.about.get("terms", ["not recorded"])) or "none inherited",
        "Training": _listed(header["settings"]),
        "Search": _listed(header["search"]),
    }
    for label, text in lines.items():
        if text:
            print(f"{label + ':':12}{text}")
    length = "the eye distance" if scheme.eyes else "the shape's size"
    print(f"\nMeasured errors. A mean leaves out missed faces, and % is of {length}.")
    print(_ROW.format("start", "split", "faces", "missed", "mean px", "mean %", "eyes found"))
    for measured in loaded.about.get("errors", ()):
        print(_error_row(measured))
    return 0


_ROW = "{:10}{:22}{:>6}{:>8}{:>9}{:>8}{:>12}"


def _listed(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def _error_row(measured: Mapping[str, Any]) -> str:
    styles = {"mean_error_px": ".2f", "relative_error": ".2f", "jesorsky_success": ".1%"}
    return _ROW.format(
        measured["start"],
        measured["split"] + " (simulated)" * measured["simulated"],
        measured["faces"],
        measured["missed"],
        *(
            format(measured[key], style) if key in measured else "-"
            for key, style in styles.items()
        ),
    )
