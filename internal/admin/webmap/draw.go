package webmap

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"sync"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/picture"
	"github.com/voxeldb/voxeldb/voxel"
)

var (
	hatching  = [2]color.NRGBA{{190, 40, 40, 255}, {60, 20, 20, 255}}
	markColor = color.NRGBA{255, 0, 170, 255}
	haloColor = color.NRGBA{255, 0, 170, 130}
)

// minDotZoom is the first zoom at which a lone build gets a dot. Before it, the dot would misstate its size.
const minDotZoom = 3

// drawLand shades the samples of a frame.
func drawLand(ctx context.Context, samples []byte, zoom mapdata.Zoom, colors map[voxel.BlockID]color.RGBA) (*image.NRGBA, error) {
	margin := 0 // is drawn and cut off, so that a dot can lie across two tiles
	if zoom >= minDotZoom {
		margin = picture.DotRadius
	}
	canvas := picture.NewSampled(TileSize+2*margin, 1<<zoom)
	var damaged []image.Point
	for i := range frameSide * frameSide {
		at := image.Pt(i%frameSide-border+margin, i/frameSide-border+margin)
		if column, isDamaged := mapdata.ReadSample(samples[i*mapdata.SampleBytes:]); isDamaged {
			damaged = append(damaged, at)
		} else {
			canvas.AddSample(at.X, at.Y, column)
		}
	}
	img, err := canvas.Image(ctx, func(id voxel.BlockID) color.RGBA { return colors[id] })
	if err != nil {
		return nil, err
	}
	if zoom >= minDotZoom {
		canvas.MarkIsolated(img)
	}
	for _, at := range damaged {
		const stripe = 4
		img.SetNRGBA(at.X, at.Y, hatching[(at.X+at.Y)/stripe&1])
	}
	return img.SubImage(img.Rect.Inset(margin)).(*image.NRGBA), nil
}

// drawMarks draws the marks of a frame. Once a pixel is more than a block each has a halo, or a lone one would be hard to find.
func drawMarks(marks []byte, zoom mapdata.Zoom) *image.NRGBA {
	img, reach := image.NewNRGBA(image.Rect(0, 0, TileSize, TileSize)), min(int(zoom), 2)
	for i, marked := range marks {
		if marked == 0 {
			continue
		}
		x, z := i%frameSide-border, i/frameSide-border
		for v := z - reach; v <= z+reach; v++ {
			for u := x - reach; u <= x+reach; u++ {
				if img.NRGBAAt(u, v).A == 0 {
					img.SetNRGBA(u, v, haloColor)
				}
			}
		}
		img.SetNRGBA(x, z, markColor)
	}
	return img
}

// encoderPool saves each tile the megabyte that a compressor takes.
type encoderPool struct{ pool sync.Pool }

func (p *encoderPool) Get() *png.EncoderBuffer {
	b, _ := p.pool.Get().(*png.EncoderBuffer)
	return b
}

func (p *encoderPool) Put(b *png.EncoderBuffer) { p.pool.Put(b) }

var encoder = png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: new(encoderPool)}

// encode returns nil for a tile that is all transparent.
func encode(img *image.NRGBA) ([]byte, error) {
	var blank [4 * TileSize]byte
	for z := img.Rect.Min.Y; z < img.Rect.Max.Y; z++ {
		if !bytes.HasPrefix(img.Pix[img.PixOffset(img.Rect.Min.X, z):], blank[:]) {
			var encoded bytes.Buffer
			err := encoder.Encode(&encoded, img)
			return bytes.Clone(encoded.Bytes()), err
		}
	}
	return nil, nil
}
