#!/usr/bin/env python3
"""Repeat a one-layer CSV of x,y,layer,weight over 100 layers, as the CLUE paper's benchmark does."""

import sys


def main() -> None:
    with open(sys.argv[1]) as file:
        hits = [line.strip().split(",") for line in file]
    print("x,y,layer,weight,sigma_noise,detid")
    for layer in range(100):
        for index, (x, y, _, weight) in enumerate(hits, start=layer * len(hits)):
            print(f"{x},{y},{layer},{weight},1,{index}")


if __name__ == "__main__":
    main()
