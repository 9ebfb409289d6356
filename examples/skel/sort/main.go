// Sort finds the quartiles of the distances of many points from the origin, and the nearest few in one quadrant.
//
//	go run ./examples/skel/sort -points 10000000
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"

	"heddle/skel"
)

//go:generate heddle skel

type point struct{ X, Y float32 }

// scattered spreads points evenly over a square, by multiples of two irrational numbers.
func scattered(i int) point {
	const half = 1 << 31
	return point{float32(int32(uint32(i+1)*0xc13fa9a9)) / half, float32(int32(uint32(i+1)*0x91e10da5)) / half}
}

func distance(p point) float32 { return float32(math.Sqrt(float64(p.X*p.X + p.Y*p.Y))) }

func main() {
	n := flag.Int("points", 4_000_000, "how many")
	flag.Parse()
	points := skel.Generate(*n, scattered)
	distances, sortErr := skel.Sort(skel.Map(points, distance)).View()

	quadrant := skel.Filter(points, func(p point) bool { return p.X > 0 && p.Y > 0 })
	nearest, err := skel.SortFunc(quadrant, func(a, b point) int { return cmp.Compare(distance(a), distance(b)) }).View()
	if err = errors.Join(sortErr, err); err != nil {
		log.Fatal(err)
	}
	if *n > 0 {
		fmt.Printf("quartiles %.2f %.2f %.2f\n", distances[*n/4], distances[*n/2], distances[*n*3/4])
	}
	fmt.Println("nearest", nearest[:min(3, len(nearest))])
}
