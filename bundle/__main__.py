"""python -m bundle DATA OUTPUT: one step of `make bundle`, named by the file that it writes."""

import argparse
from pathlib import Path

import cv2

from asmpipe.arrays import Array
from asmpipe.convnet.network import load_convnet
from asmpipe.io.hdf5 import read_arrays, write_arrays
from bundle.detector import assemble
from bundle.model import train_model
from bundle.proposer import train_proposer
from bundle.sets import landmark_photos, landmark_set, wider_photos
from bundle.starter import train_starter
from bundle.verifier import train_verifier

SEED = 0


def make(data: Path, output: Path) -> None:
    def earlier(step: str) -> dict[str, Array]:
        return read_arrays(output.with_stem(step))[1]

    faces, checkpoint = landmark_set(data), output.with_suffix(".pt")
    match output.stem:
        case "proposer":
            arrays = train_proposer(
                wider_photos(data) + landmark_photos(faces), SEED, checkpoint
            ).arrays()
        case "verifier":
            photos, proposer = (
                wider_photos(data) + landmark_photos(faces),
                load_convnet(earlier("proposer")),
            )
            arrays = train_verifier(photos, proposer, SEED, checkpoint).arrays()
        case "cnn":
            aside = wider_photos(data, evaluation=True)
            arrays = assemble(earlier("proposer"), earlier("verifier"), aside, faces)
        case "starter":
            arrays = train_starter(faces, SEED, checkpoint).arrays()
        case "cascade":
            return train_model(
                earlier("starter"), faces, landmark_set(data, evaluation=True), SEED
            ).save(output)
        case _:
            raise SystemExit(f"no step writes {output.name}")
    write_arrays(output, {"seed": SEED}, arrays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bundle", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds 300w and wider")
    parser.add_argument("output", type=Path)
    cv2.setNumThreads(1)
    make(**vars(parser.parse_args()))
