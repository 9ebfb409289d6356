// Blur reads a PNG or JPEG image, and writes it blurred, as PNG.
//
//	go run ./examples/skel/blur -radius 4 <photo.jpg >soft.png
package main

import (
	"flag"
	"image"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"log"
	"os"
	"unsafe"

	"heddle/skel"
)

//go:generate heddle skel

type pixel [4]uint8

// direction is one step along a row or a column. A blur along both is one over the square.
type direction struct{ down, right int }

// along returns a mean whose weights fall off from the centre.
func along(w skel.Window[pixel], d direction) (mean pixel) {
	var sums [4]int
	r := w.Radius()
	for k := -r; k <= r; k++ {
		for channel, value := range w.At(k*d.down, k*d.right) {
			sums[channel] += int(value) * (r + 1 - max(k, -k))
		}
	}
	weights := (r + 1) * (r + 1)
	for channel, sum := range sums {
		mean[channel] = uint8((sum + weights/2) / weights)
	}
	return mean
}

func main() {
	radius := flag.Int("radius", 4, "in pixels")
	flag.Parse()
	source, _, err := image.Decode(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	picture := image.NewRGBA(source.Bounds())
	draw.Draw(picture, picture.Rect, source, picture.Rect.Min, draw.Src)
	pixels := unsafe.Slice((*pixel)(unsafe.Pointer(unsafe.SliceData(picture.Pix))), len(picture.Pix)/4)

	sharp := skel.Reshape(skel.From(pixels), picture.Rect.Dy(), picture.Rect.Dx())
	streaked := skel.Stencil2DWith(sharp, *radius, skel.Mirror, direction{right: 1}, along)
	soft, err := skel.Stencil2DWith(streaked, *radius, skel.Mirror, direction{down: 1}, along).Vector().View()
	if copy(pixels, soft); err == nil {
		err = png.Encode(os.Stdout, picture)
	}
	if err != nil {
		log.Fatal(err)
	}
}
