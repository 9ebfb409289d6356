// Mandelbrot writes a picture of the set, as PNG.
//
//	go run ./examples/skel/mandelbrot >set.png
package main

import (
	"flag"
	"image"
	"image/png"
	"log"
	"math"
	"os"

	"heddle/skel"
)

//go:generate heddle skel

// view is what a closure would capture. As a parameter, it can go to a device.
type view struct {
	corner complex128
	pixel  float64
	limit  int
}

// escape returns the share of the limit after which a point's orbit leaves, or 0 if it stays.
func escape(row, column int, v view) float32 {
	c := v.corner + complex(float64(column)*v.pixel, float64(row)*v.pixel)
	var z complex128
	for step := range v.limit {
		if z = z*z + c; real(z)*real(z)+imag(z)*imag(z) > 4 {
			return float32(step) / float32(v.limit)
		}
	}
	return 0
}

func shade(share float32) uint8 { return uint8(255 * math.Sqrt(math.Sqrt(float64(share)))) }

func main() {
	width, limit := flag.Int("width", 1500, "in pixels"), flag.Int("limit", 500, "the most steps for a point")
	flag.Parse()
	height := *width * 4 / 5
	escapes := skel.GenerateMatrixWith(height, *width, view{-2.2 - 1.2i, 3 / float64(*width), *limit}, escape)
	pixels, err := skel.MapMatrix(escapes, shade).Vector().Slice()
	if err == nil {
		err = png.Encode(os.Stdout, &image.Gray{Pix: pixels, Stride: *width, Rect: image.Rect(0, 0, *width, height)})
	}
	if err != nil {
		log.Fatal(err)
	}
}
