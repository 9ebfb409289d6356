// Life plays Conway's game on a torus, from an R-pentomino. On a device, only the counts that it prints ever leave it.
//
//	go run ./examples/skel/life -side 1024 -steps 1103
package main

import (
	"flag"
	"fmt"
	"log"

	"heddle/skel"
)

//go:generate heddle skel

var pentomino = [3][3]uint8{{0, 1, 1}, {1, 1, 0}, {0, 1, 0}}

func seed(row, column int) uint8 {
	if row < 3 && column < 3 {
		return pentomino[row][column]
	}
	return 0
}

func next(w skel.Window[uint8]) uint8 {
	neighbours := w.At(-1, -1) + w.At(-1, 0) + w.At(-1, 1) + w.At(0, -1) + w.At(0, 1) + w.At(1, -1) + w.At(1, 0) + w.At(1, 1)
	if neighbours == 3 || neighbours == 2 && w.At(0, 0) == 1 {
		return 1
	}
	return 0
}

func main() {
	side, steps := flag.Int("side", 1024, "in cells"), flag.Int("steps", 1103, "the number of generations")
	flag.Parse()
	world := skel.GenerateMatrix(*side, *side, seed)
	for step := 1; step <= *steps; step++ {
		world = skel.Stencil2D(world, 1, skel.Wrap, next)
		if step%100 != 0 && step != *steps {
			continue
		}
		cells := skel.Map(world.Vector(), func(cell uint8) int { return int(cell) })
		alive, err := skel.Reduce(cells, 0, func(a, b int) int { return a + b })
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("generation %d: %d alive\n", step, alive)
	}
}
